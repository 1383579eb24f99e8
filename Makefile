PYTHON ?= python3
BIN = .venv/bin
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check
PIN = uv pip compile --quiet --universal --python-version 3.15 --fork-strategy fewest \
	--no-header --no-annotate

.PHONY: serve test test-postgres lint benchmark pins

serve: .venv/.run
	$(BIN)/sineless serve $(ARGS)

test: .venv/.dev
	$(BIN)/pytest $(ARGS)

# The store, job and API tests again. Needs PostgreSQL's programs, but no running server.
test-postgres: .venv/.dev
	$(BIN)/pytest --postgres tests/app --ignore tests/app/pages --ignore tests/app/web/test_reports.py $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/.dev
	FORCE_NO_CUDA=1 $(INSTALL) -c requirements/dev.txt -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks $(ARGS)

# Needs uv. Run it after changing the dependencies in pyproject.toml.
pins:
	$(PIN) pyproject.toml --extra dev -o requirements/dev.txt
	$(PIN) pyproject.toml --extra postgres -c requirements/dev.txt -o requirements/run.txt
	$(PIN) --group generator -o requirements/generator.txt

.venv/.run: pyproject.toml requirements/run.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 15) or sys.exit("Sineless needs Python 3.15+. Try: make PYTHON=python3.15")'
	$(BIN)/python -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null || $(PYTHON) -m venv --clear .venv
	$(INSTALL) -r requirements/run.txt
	$(INSTALL) --no-deps -e .
	touch $@

.venv/.dev: .venv/.run requirements/dev.txt requirements/generator.txt
	$(INSTALL) -r requirements/dev.txt
	$(BIN)/python -m venv --clear --without-pip .venv/generator
	$(BIN)/python -m pip --python .venv/generator install --quiet -r requirements/generator.txt
	touch $@
