#!/usr/bin/env bash
# Bound parameters through psycopg and JDBC, and exchange with the real Guava.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh

need_postgres
need_packages python3-psycopg default-jdk-headless libpostgresql-jdbc-java libguava-java
open_sandbox
install_extension
start_loopback_cluster
suite "psycopg 3" /usr/bin/python3 test/clients/psycopg_test.py
# shellcheck disable=SC2016 # the backticks are Markdown's
sed -n '/^```java/,/^```$/{/^```/!p}' docs/guava.md >EmailGuard.java
javac -encoding UTF-8 -cp /usr/share/java/guava.jar -d classes EmailGuard.java test/clients/JdbcTest.java
suite "JDBC and Guava" java -ea -cp classes:/usr/share/java/guava.jar:/usr/share/java/postgresql.jar JdbcTest
stop_cluster
summarize
