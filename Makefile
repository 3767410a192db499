PYTHON ?= python3
VENV ?= .venv
WORKERS ?= auto
BIN := $(VENV)/bin
# Bytecode is kept, or every process would compile its imports again. An editable package is installed uncompiled.
unexport PYTHONDONTWRITEBYTECODE
# uv installs several times faster than pip, but does not read pip's settings. For those: INSTALL='.venv/bin/pip install'
INSTALL ?= $(BIN)/uv pip install --python $(BIN)/python
COMPILE := $(BIN)/python -m compileall -q audit recommenders

.PHONY: demo test lint bench

demo: $(VENV)/.demo
	@$(BIN)/voirdire demo $(if $(DATA),--data "$(DATA)") $(if $(USERS),--users $(USERS))

# One thread each, since the workers already fill the cores. Work stealing keeps neighbours together, with their fixtures.
test: $(VENV)/.test
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses=$(WORKERS) --maxprocesses=4 --dist=worksteal $(ARGS)

# With what `make test` leaves out for time: PostgreSQL, Dask, the page in Chromium, Schemathesis and restoring a backup.
.PHONY: test-service
test-service: $(VENV)/.test $(VENV)/.browser $(VENV)/package/axe.min.js
	VOIRDIRE_THOROUGH=1 VOIRDIRE_AXE=$(VENV)/package/axe.min.js $(BIN)/pytest tests/service $(ARGS)

$(VENV)/package/axe.min.js: | $(BIN)/pip
	cd $(VENV) && tar -xzmf "$$(npm pack --silent axe-core@4)"

# Real model servers for tests/suspects/test_servers.py. Their pins clash with ours, so each has its own environment.
.PHONY: servers
servers: .venv-mlflow/.ready .venv-mlserver/.ready

SERVER_mlflow := 'mlflow-skinny>=3' fastapi uvicorn pandas scikit-learn
SERVER_mlserver := 'mlserver>=1.7' mlserver-sklearn

.venv-mlflow/.ready .venv-mlserver/.ready: .venv-%/.ready: | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-$*
	$(BIN)/uv pip install --quiet --python .venv-$* $(SERVER_$*)
	@touch $@

# The lowest versions that pyproject.toml allows. Then the plugin, which any project's pytest loads, under an old one.
.PHONY: test-lowest
LOWEST := .venv-lowest
LOWEST_TOOLS := 'pytest>=8.2' 'pytest-xdist>=3.5' 'hypothesis>=6.100' 'jsonschema>=4.20' 'openpyxl>=3.1' 'polars>=1.10' 'skl2onnx>=1.18'
LOWEST_TESTS := tests/api tests/cli tests/tables tests/engine/test_comparing.py \
	tests/suspects/test_libraries.py tests/suspects/test_matrix.py \
	tests/suspects/test_onnx.py tests/suspects/test_saved.py tests/suspects/test_wires.py tests/integrations \
	tests/proofs/test_against_reference.py

test-lowest: | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct --editable '.[all]' $(LOWEST_TOOLS)
	$(LOWEST)/bin/voirdire demo >/dev/null
	$(LOWEST)/bin/voirdire schema >/dev/null
	OMP_NUM_THREADS=1 VOIRDIRE_THOROUGH= VOIRDIRE_ALL_LIBRARIES=1 $(LOWEST)/bin/pytest --quiet --numprocesses=2 --dist=worksteal $(LOWEST_TESTS)
	$(BIN)/uv pip install --quiet --python $(LOWEST) pytest==6.2.5
	echo 'def test_loaded(pytestconfig): assert pytestconfig.pluginmanager.has_plugin("voirdire")' >$(LOWEST)/test_plugin.py
	cd $(LOWEST) && bin/pytest --quiet -c /dev/null -p no:xdist -p no:xdist.looponfail -p no:anyio -p no:cacheprovider -p no:hypothesispytest test_plugin.py

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.test $(VENV)/.bench
	$(BIN)/python -m tests.benchmarks $(ONLY)

$(BIN)/pip:
	$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("voirdire needs Python 3.11 or later: set PYTHON")'
	$(PYTHON) -m venv $(VENV)

$(BIN)/uv: | $(BIN)/pip
	$(BIN)/pip install --quiet uv

$(VENV)/.demo: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@$(COMPILE)
	@touch $@

# Each other stamp stands for the extra of its name. Most of their modules are never imported, so none is compiled ahead.
$(VENV)/.%: pyproject.toml | $(BIN)/uv
	$(INSTALL) --quiet --editable '.[$*]'
	@$(COMPILE)
	@touch $@
