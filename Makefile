# Each target sets up what it needs. QGIS=conda or QGIS=apt picks where QGIS comes from.
PYTHON = scripts/with-qgis
TOOLS = scripts/with-qgis --test-tools
# Freed memory is overwritten, so a Qt object that is used too late crashes every time.
POISON = PYTHONMALLOC=malloc GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.perturb=165

.PHONY: demo test lint peers bench zip install docs models example translations

demo:
	@$(PYTHON) -m scripts.demo build/demo

test:
	$(POISON) $(TOOLS) -m pytest -q $(ARGS)

lint:
	$(TOOLS) -m ruff check .
	$(TOOLS) -m ruff format --check .
	@# mypy needs the checkout under the package's name.
	cd "$$(mktemp -d)" && ln -s "$(CURDIR)" map_agreement && \
		map_agreement/$(TOOLS) -m mypy --config-file map_agreement/pyproject.toml \
		-m map_agreement -p map_agreement.algorithms -p map_agreement.plugin

peers:
	sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); $$sudo apt-get update -q && \
		$$sudo apt-get install -qy --no-install-recommends grass-core saga otb-bin gdal-bin time g++
	python3 -m venv build/peers && build/peers/bin/pip install -q cython numpy setuptools wheel
	@# fast-slic does not declare what it needs to be built.
	build/peers/bin/pip install -q --no-build-isolation -r benchmarks/requirements.txt

bench:
	@$(PYTHON) -m benchmarks $(ARGS)

zip:
	@python3 -m scripts.package zip dist

install:
	@python3 -m scripts.package install $(PROFILE)

docs:
	$(PYTHON) -m scripts.reference docs/tools.md

models:
	QGIS=apt $(PYTHON) -m scripts.models models

example:
	$(PYTHON) -m scripts.example examples/maps

translations:
	@python3 -m scripts.translations i18n/template.ts
