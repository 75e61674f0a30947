PYTHON ?= python3
MODEL = answerdotai/ModernBERT-large
OUTPUT = results/demo
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test lint types install

# The default stance model, on bundled data alone. The limit and --two-way keep it to 440 forward passes.
demo: $(INSTALLED)
	$(BIN)/accelerate launch harness/run.py --model $(MODEL) --task sample en --recipe zero-shot --baseline tfidf \
		--limit 160 --two-way --output $(OUTPUT) --overwrite
	$(BIN)/connectives report $(OUTPUT)

# Each worker keeps to one thread, and idle threads sleep, so that two workers fit on two cores.
test: $(INSTALLED)
	OMP_NUM_THREADS=1 OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest -n 2 --dist loadfile

lint: $(INSTALLED) types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy and import-linter cannot follow setup.cfg's package_dir, so they read a tree of links laid out as the installed package.
types: $(INSTALLED)
	rm -rf build/types/connectives && mkdir -p build/types/connectives
	ln -sfn $(addprefix ../../../,$(wildcard connectives/*.py) connectives/languages cards dataset_scripts harness metrics) build/types/connectives/
	cd build/types && ../../$(BIN)/mypy --config-file ../../pyproject.toml -p connectives
	cd build/types && ../../$(BIN)/lint-imports --no-cache ../../pyproject.toml

install: $(INSTALLED)

$(INSTALLED): setup.cfg constraints.txt
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev,search,xgboost]"
	touch $@
