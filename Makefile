PYTHON ?= python$(shell cat .python-version)

.PHONY: demo test lint

demo: .venv/plain
	.venv/bin/venule analyze examples/retina.jpg -o demo

test: .venv/test
	.venv/bin/python -m pytest

lint: .venv/lint
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

.venv/bin/python:
	$(PYTHON) -m venv .venv

.venv/plain: pyproject.toml | .venv/bin/python
	.venv/bin/python -m pip install --quiet -e .
	@touch $@

# One stamp for each extra. With .venv/train in place, the training tests run too.
.venv/test .venv/lint .venv/train: pyproject.toml | .venv/bin/python
	.venv/bin/python -m pip install --quiet -e ".[$(@F)]"
	@touch $@
