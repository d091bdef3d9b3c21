# shellcheck shell=bash
# The recipes of docs/choosing.md, as they stand there, against plain SQL.
perl -0777 -ne '($tables, @recipes) = /^```sql\n(.*?)^```/gms; print $tables' docs/choosing.md | sql
run choosing/rows
perl -0777 -ne '($tables, @recipes) = /^```sql\n(.*?)^```/gms; print @recipes' docs/choosing.md | sql >/dev/null
run choosing/choosing
rounds=5 pgbench_duel choosing 'Sign-up: one free address, from a client' 'the unique index' "'at most 1'" \
	"SELECT is_taken('new' || :k)" "SELECT EXISTS (SELECT FROM accounts WHERE email = 'new' || :k)" \
	--protocol=prepared --transactions=3000
