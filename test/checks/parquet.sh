#!/usr/bin/env bash
# The parquet kind against files that pyarrow and DuckDB write, and the recipe of docs/parquet.md.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh

need_postgres
open_sandbox
need_conda lake pyarrow python-duckdb psycopg
install_extension
create_cluster parquet
start_cluster
sql -c 'CREATE EXTENSION bloomfilter'
suite "Parquet files of pyarrow and DuckDB" "$sandbox/lake/bin/python" test/clients/parquet_test.py
stop_cluster
summarize
