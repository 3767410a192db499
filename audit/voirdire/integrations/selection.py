"""Choose the best model that complies, in a scikit-learn search.

search = GridSearchCV(
    pipeline,
    grid,
    scoring={"accuracy": "accuracy", "compliance": compliance_scorer("lending.yaml")},
    refit=best_compliant("accuracy"),
)
"""

import math
import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import voirdire
from voirdire.errors import InputError, Place, VoirdireError, suggest
from voirdire.wording import count, series

if TYPE_CHECKING:
    from voirdire.policy import PolicyLike

_PASSED, _UNDECIDED, _BREACHED = 1.0, 0.0, -1.0

# Why a candidate is passed over, with what would help.
_BREACH, _ERROR, _DOUBT = "broke the policy", "failed to be fitted, scored or audited", "could not be decided"
_HINTS = {
    _BREACH: "audit one candidate with voirdire.audit to see which norm it breaks",
    _ERROR: 'give the search error_score="raise" to see the error',
    _DOUBT: "an undecided fold is no pass: use fewer folds or more rows",
}


class NoCompliantModel(VoirdireError):
    """No candidate of a search passed its audit in every fold."""

    exit_status = 1


def compliance_scorer(policy: "PolicyLike", *, outcome: str | None = None, **options: Any) -> Callable[..., float]:
    """Return a scorer that audits a fitted model on a fold: 1 if it passes, 0 if that is undecided, else -1.

    Args:
        policy: As for `voirdire.audit`. A mistake in it is raised now, before anything is fitted.
        outcome: A name under which the policy can read `y`. The model is never sent it.
        options: Those of `voirdire.audit`, such as `seed` and `budget`.
    """
    from inspect import signature

    allowed = set(signature(voirdire.audit).parameters) - {
        "policy",
        "data",
        "model",
        "output_column",
        "list_by",
        "rank_by",
        "sheet",
        "query",
    }
    for name in options.keys() - allowed:
        message = f"a scorer takes no option `{name}`"
        raise InputError(Place("compliance_scorer").error("usage", message, suggest(name, sorted(allowed))))
    return _Scorer(voirdire.load_policy(policy), outcome, options)


@dataclass(frozen=True, repr=False)
class _Scorer:
    policy: "PolicyLike"
    outcome: str | None
    options: dict[str, Any]

    def __call__(self, estimator: object, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Weights shape the training. An audit is about the people in the fold, so it does not read them."""
        return _score(estimator, X, y, self.policy, self.outcome, self.options)

    def _accept_sample_weight(self) -> bool:
        """A search that is fitted with weights asks this of each of its scorers."""
        return True

    def __repr__(self) -> str:
        return "compliance_scorer(...)"


def _score(
    estimator: object, X: Any, y: Any, policy: "PolicyLike", outcome: str | None, options: dict[str, Any]
) -> float:
    import numpy as np
    import pandas as pd

    place = Place("compliance_scorer")
    if not hasattr(X, "columns"):
        raise InputError(place.error("usage", "X must be a frame, for a policy reads columns by their names"))
    if outcome is not None:
        if y is None or outcome in X.columns:
            raise InputError(place.error("usage", f"`outcome` needs a y, and an X with no column `{outcome}`"))
        X = (X if isinstance(X, pd.DataFrame) else X.to_pandas()).assign(**{outcome: np.asarray(y)})
        withheld = options.get("withhold", ())
        options = options | {"withhold": [*([withheld] if isinstance(withheld, str) else withheld), outcome]}
    record = voirdire.audit(policy, X, estimator, **options)
    return {0: _PASSED, 3: _UNDECIDED}.get(record.exit_status, _BREACHED)


def best_compliant(metric: str, *, compliance: str = "compliance") -> Callable[[Mapping[str, Any]], int]:
    """Return a `refit` rule: of the candidates that passed in every fold, the one with the best mean `metric`.

    A fold that is undecided, or that raised an error, is no pass. With no candidate left, the search raises
    `NoCompliantModel`. It warns of a candidate that might have won but for such a fold.

    Args:
        metric: The key in `scoring` of the score to maximise.
        compliance: The key in `scoring` of the `compliance_scorer`.
    """
    return partial(_choose, metric=metric, compliance=compliance)


def _choose(results: Mapping[str, Any], *, metric: str, compliance: str) -> int:
    place = Place("refit")
    names = [key.removeprefix("mean_test_") for key in results if key.startswith("mean_test_")]
    for name in (metric, compliance):
        if name not in names:
            hint = f'give scoring={{"{metric}": ..., "{compliance}": compliance_scorer(policy)}}'
            raise InputError(place.error("usage", f"the search has no score called `{name}`", hint))
    folds: list[Sequence[float]] = []
    while (key := f"split{len(folds)}_test_{compliance}") in results:
        folds.append(results[key])
    means = results[f"mean_test_{metric}"]
    faults = [_fault([fold[candidate] for fold in folds], mean) for candidate, mean in enumerate(means)]
    compliant = [candidate for candidate, fault in enumerate(faults) if fault is None]
    if not compliant:
        tally = Counter(filter(None, faults))
        told = series(f"{number:,} {fault}" for fault, number in tally.items())
        message = f"no candidate passed its audit in every fold: of {count(len(faults), 'candidate')}, {told}"
        raise NoCompliantModel(place.error("no-compliant-model", message, "; ".join(map(_HINTS.__getitem__, tally))))
    best = max(compliant, key=lambda candidate: means[candidate])
    for fault in (_ERROR, _DOUBT):
        if rivals := sum(found == fault and not mean <= means[best] for found, mean in zip(faults, means, strict=True)):
            message = f"{count(rivals, 'candidate')} that might have a better {metric} {fault} in some fold"
            warnings.warn(f"{message}, and so lost; {_HINTS[fault]}", stacklevel=2)
    return best


def _fault(scores: Sequence[float], mean: float) -> str | None:
    if _BREACHED in scores:
        return _BREACH
    if not scores or math.isnan(mean) or any(score not in (_PASSED, _UNDECIDED) for score in scores):
        return _ERROR
    return _DOUBT if _UNDECIDED in scores else None
