# Memory, cancelling and size limits.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;
use Time::HiRes ();

my $server = new_server('limits', 'jit = off');

# A leak of one byte in each call would pass the bound tenfold.
is(query($server, q{
	SET work_mem = '64kB';
	CREATE TABLE t AS SELECT generate_series(1, 1000) AS k;
	CREATE INDEX t_bf ON t USING bloomfilter (k);
	CREATE TABLE filters AS SELECT bf_agg(k, 100000) AS f FROM t;
	CREATE PROCEDURE churn(INOUT growth numeric) LANGUAGE plpgsql AS $$
	DECLARE
		counts bloomfilter := bf_create(1000, 0.01, 'counting');
		rows bloomfilter := bf_create();
		answer bool;
	BEGIN
		FOR i IN 1..2000000 LOOP
			counts := bf_remove(bf_add(counts, i::numeric), i);
			rows := bf_add(rows, (i % 100, 'x'));
			answer := bf_contains(counts, i) = bf_index_contains('t_bf', i);
			IF i % 20 = 0 THEN
				PERFORM bf_screen(f, ARRAY[i]), EXISTS (SELECT FROM t WHERE k = -i) FROM filters;
			END IF;
			IF i IN (100000, 2000000) THEN
				growth := (SELECT sum(total_bytes) FROM pg_backend_memory_contexts) - growth;
			END IF;
		END LOOP;
	END $$;
	CALL churn(0);
}) < 1e6, 1, 'ten million calls in one procedure take no more memory');

# Each of these runs for seconds, most of them inside one of our functions.
my $session = $server->background_psql('postgres', on_error_stop => 0);
$session->query_safe(q{
	CREATE TABLE arrays AS SELECT ARRAY(SELECT i + 0.5 FROM generate_series(1, 8000000) i) AS keys, bf_create(1, 1e-9) AS f;
	CREATE TABLE large AS SELECT bf_add(bf_create(50000000), 1) AS f;
	CREATE TABLE empty (k int);
});
for my $statement (
	'SELECT bf_add_all(bf_create(), keys) IS NULL FROM arrays',
	'SELECT bf_screen(f, keys || keys) IS NULL FROM arrays',
	'SELECT bf_agg(i) IS NULL FROM (SELECT generate_series(1, 40000000)) s(i)',
	'SELECT bf_union_agg(f) IS NULL FROM large, generate_series(1, 1000)',
	'SELECT count(f | bf_add(f, i)) FROM large, generate_series(1, 1000) i',
	'CREATE INDEX ON empty USING bloomfilter (k) WITH (capacity = 1e10)')
{
	my $start = Time::HiRes::time();
	$session->query("SET statement_timeout = 500; $statement");
	my $elapsed = Time::HiRes::time() - $start;

	like($session->{stderr}, qr/statement timeout/, "cancelled: $statement");
	cmp_ok($elapsed, '<', 1.5, 'within a second');
	$session->{stderr} = '';
}
$session->quit;

# The first layer takes 172 MB, so the second cannot fit.
is(query($server, q{
	CREATE FUNCTION fill_up(OUT message text, OUT intact bool) LANGUAGE plpgsql AS $$
	DECLARE
		f bloomfilter := bf_create(28000000, 1e-9, 'scalable');
		keys int[];
		added int := 0;
	BEGIN
		LOOP
			keys := ARRAY(SELECT generate_series(added + 1, added + 100000));
			f := bf_add_all(f, keys);
			added := added + 100000;
		END LOOP;
	EXCEPTION WHEN program_limit_exceeded THEN
		message := SQLERRM;
		intact := added >= 28000000 AND f @> 1 AND f @> added AND NOT f @> (added + 1);
	END $$;
	SELECT * FROM fill_up();
}), 'scalable filter is full and cannot grow|t', 'a scalable filter stays intact at the size limit');

SKIP:
{
	skip 'no prlimit', 4 unless run_log([ 'sh', '-c', 'command -v prlimit' ]);
	my $capped = q{
		SELECT pg_backend_pid() AS pid \gset
		\setenv BACKEND :pid
		\! prlimit --pid $BACKEND --data=100000000
	};
	like(failure($server, "$capped SELECT bf_create(200000000)"), qr/out of memory/, 'the memory cap bites');
	like(failure($server, "$capped SELECT $_"), qr/must be between/, "$_ is refused under it")
	  for 'bf_create(500000000)', 'bf_agg(1, 500000000)', 'bf_create_classic(5000000000, 1)';
}

done_testing();
