#!/usr/bin/env bash
# The Python client: its linters, its tests, both ways to install it, and its README.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh
# shellcheck source=test/scripts/clients.sh
. test/scripts/clients.sh

# The dependencies are already there, so pip needs no index.
pip_offline() {
	python -m pip --disable-pip-version-check "$1" --no-index --no-build-isolation --no-deps "${@:2}"
}

lint() {
	cd clients/python
	ruff check
	ruff format --check
	mypy
}

run_tests() {
	cd clients/python
	python -m pytest --quiet --tb=short
}

# Takes a name for the directory, and what to install there.
install_and_run() {
	enter_examples python "$1"
	export PYTHONPATH=$PWD/installed
	pip_offline install --target installed "$2"
	test -f installed/pg_bloomfilter/py.typed -a -d installed/pg_bloomfilter-1.2.0.dist-info
	prints_its_comments example.py python example.py
}

from_wheel() {
	pip_offline wheel --wheel-dir "$sandbox/wheels" clients/python/
	install_and_run from-wheel "$sandbox"/wheels/*.whl
}

other_examples() {
	cd "$sandbox/from-wheel"
	export PYTHONPATH=$PWD/installed DJANGO_SETTINGS_MODULE=settings
	prints_its_comments drivers.py python drivers.py
	prints_its_comments orm.py python orm.py

	touch shop/__init__.py shop/migrations/__init__.py
	printf '%s\n' 'INSTALLED_APPS = ["django.contrib.postgres", "shop"]' \
		'DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "NAME": "shop"}}' >settings.py
	sql -c 'CREATE DATABASE shop'
	python -m django makemigrations shop
	python -m django migrate
	python -m django makemigrations --check
	prints_its_comments shop/queries.py python -c 'import django; django.setup(); import shop.queries'
	python -m django migrate shop zero
}

need_postgres
need_packages git
open_sandbox
install_extension
start_clients_cluster
need_python pip setuptools asyncpg sqlalchemy greenlet alembic django pytest mypy ruff
url=$(git_url python)
suite "Python: ruff and mypy" lint
suite "Python: tests" run_tests
suite "Python: install from a wheel" from_wheel
suite "Python: install from a git URL" install_and_run from-git "$url#subdirectory=clients/python"
suite "Python: the README's other examples" other_examples
stop_cluster
summarize
