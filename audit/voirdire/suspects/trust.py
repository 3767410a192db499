"""What a skops file may hold beyond skops' own list. Refusing ordinary models would only send users to pickles."""

import importlib

# All that these modules define only computes. docs/reference/models.md has the risk of the trees.
_MODULES = {
    "sklearn._loss.link",
    "sklearn._loss.loss",
    "sklearn.calibration",
    "sklearn.compose._column_transformer",
    "sklearn.ensemble._hist_gradient_boosting.binning",
    "sklearn.ensemble._hist_gradient_boosting.predictor",
    "sklearn.feature_selection._mutual_info",
    "sklearn.feature_selection._univariate_selection",
    "sklearn.gaussian_process._gpc",
    "sklearn.gaussian_process.kernels",
    "sklearn.metrics._classification",
    "sklearn.metrics._dist_metrics",
    "sklearn.metrics._ranking",
    "sklearn.metrics._regression",
    "sklearn.metrics._scorer",
    "sklearn.model_selection._split",
    "sklearn.neighbors._ball_tree",
    "sklearn.neighbors._kd_tree",
    "sklearn.neural_network._stochastic_optimizers",
    "sklearn.tree._tree",
}
# skops checks the function inside a partial by itself. SciPy's distributions are left out: loading one runs `exec`.
_NAMES = {
    "collections.OrderedDict",
    "functools.partial",
    "numpy.dtype",
    "scipy._lib.array_api_compat.numpy._aliases.asarray",
    "scipy.interpolate._bsplines.BSpline",
    "sklearn.utils._bunch.Bunch",
    "sklearn.utils._metadata_requests.MetadataRequest",
    "sklearn.utils._metadata_requests.MethodMetadataRequest",
    "sklearn.utils.validation.check_array",
}


def is_trusted(name: str) -> bool:
    module, _, member = name.rpartition(".")
    if module not in _MODULES:
        return name in _NAMES
    try:
        # A module also holds whatever it imports.
        return bool(getattr(importlib.import_module(module), member).__module__ == module)
    except (ImportError, AttributeError):
        return False
