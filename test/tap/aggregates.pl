# bf_agg with more keys than a regression test can afford, and with keys that it must refuse.
use strict;
use warnings;

use BloomTest;
use Test::More;

my $server = new_server('aggregates', 'jit = off', 'work_mem = 1MB', 'hash_mem_multiplier = 1', 'allow_in_place_tablespaces = on');

# All rows pass through one worker, so that its states are as large as they can be.
my $one_worker = 'SET max_parallel_workers = 1; SET parallel_leader_participation = off; SET parallel_setup_cost = 0;';
my $serial = 'SET max_parallel_workers_per_gather = 0;';
query($server, 'CREATE UNLOGGED TABLE t AS SELECT generate_series(1, 3000000) AS k; ANALYZE t');

# The hashes take 24 MB, and the filter 3.7 MB, which is then copied into a value and a row.
SKIP:
{
	skip 'no /proc', 4 unless -r '/proc/self/status';
	my $peak = q{SELECT substring(pg_read_file('/proc/self/status') FROM 'VmPeak:\s*(\d+)');};
	for my $case (
		[ 'in one process', $serial, 'bf_agg(k)', '' ],
		[ 'in parallel', $one_worker, 'bf_agg(k)', '' ],
		[ 'static', $serial, q{bf_agg(k, NULL, 0.01, 'static')}, '' ],
		[ 'in 50 hashed groups', "$serial SET enable_sort = off; SET work_mem = '4MB';", 'bf_agg(k)', 'GROUP BY k % 50' ])
	{
		my ($name, $settings, $call, $grouping) = @$case;
		my ($before, $keys, $after) = split /\n/, query($server, qq{
			LOAD 'bloomfilter'; $settings $peak
			SELECT sum((bf_info(f)).capacity) FROM (SELECT $call FROM t $grouping) s(f); $peak});
		ok($keys == 3000000 && $after - $before < 20000, "memory keeps to work_mem, $name") or diag("$keys keys, $before to $after kB");
	}
}

# A worker's file outlives the worker. Each of these is the first statement of its connection, or the second.
query($server, q{CREATE TABLESPACE scratch LOCATION ''});
my $files = q{SELECT count(*) FROM pg_tablespace, pg_ls_tmpdir(oid) WHERE spcname <> 'pg_global';};
my $fails_late = 'SELECT bf_agg(k), 1 / (count(*) - 300000) FROM t WHERE k <= 300000;';
my $never_read = 'SELECT bf_agg(k) IS NULL FROM t WHERE k <= 300000 GROUP BY k % 2 = 0 ORDER BY k % 2 = 0 LIMIT 1;';
my $worker_fails = 'SELECT bf_agg(k / (300000 - k + 1) + k) FROM t;';
like(query($server, "$one_worker EXPLAIN $_"), qr/Partial \w*Aggregate/, 'the plan is parallel') for $fails_late, $never_read, $worker_fails;
for my $statements ($fails_late, "SELECT bf_create(); SET temp_tablespaces = scratch; $worker_fails", $never_read,
	"BEGIN; SAVEPOINT s; $worker_fails ROLLBACK TO s; COMMIT;")
{
	my (undef, $output) = $server->psql('postgres', "$one_worker $statements $files", on_error_stop => 0);
	like($output, qr/^0\z/m, "no file is left by $statements");
}
is(query($server, qq{
	$one_worker SET temp_tablespaces = scratch; BEGIN;
	SELECT bf_agg(k) @> 1, (SELECT count(*) FROM pg_tablespace, pg_ls_tmpdir(oid) WHERE spcname = 'scratch' AND s.n > 0)
	FROM (SELECT 1) s(n), t WHERE k <= 300000 GROUP BY s.n; $files COMMIT}), "t|1\n0",
	'files lie in temp_tablespaces, and go when their query ends');

my $too_large = 'SELECT ' . join(', ', map { "bf_agg(k + $_, 180000000) IS NULL" } 1 .. 5) . ' FROM t';
like(failure($server, "$one_worker $too_large"), qr/partial results of bf_agg for one row take more than 1 GB/,
	'states that no tuple can hold get an error of their own');

is(query($server, q{
	SELECT 8.0 * length(f::bytea) / 1500000 < 7.05, cardinality(bf_screen(f, ARRAY(SELECT generate_series(1, 1500000)))),
	       cardinality(bf_screen(f, ARRAY(SELECT generate_series(-1000000, -1)))) BETWEEN 9600 AND 10400
	FROM (SELECT bf_agg(k % 1500000 + 1, NULL, 0.01, 'static') FROM t) s(f)
}), 't|1500000|t', 'a large static filter has its size, its keys and its rate');

# Blocks are in the order of their hashes, so these keys' hashes all lie in the first sixth.
like(failure($server, q{
	SELECT bf_agg(k, NULL, 0.01, 'static') FROM generate_series(1, 300000) k
	WHERE substr(bf_add(bf_create(300), k)::bytea, 57, 64) <> decode(repeat('00', 64), 'hex')
}), qr/cannot build a static filter from these keys/, 'keys that crowd a shard are refused');

SKIP:
{
	query($server, q{CREATE DATABASE unicode ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0});
	skip 'no ICU', 5 unless query($server, q{SELECT count(*) FROM pg_collation WHERE collprovider = 'i'}, 'unicode');
	query($server, q{
		CREATE EXTENSION bloomfilter;
		CREATE COLLATION blind (provider = icu, locale = '@colStrength=secondary', deterministic = false);
		CREATE TABLE names AS SELECT 'a'::text AS plain, 'A' COLLATE blind AS blind;
	}, 'unicode');

	for my $call (
		q{bf_agg(blind, 9, 1e-6, 'blocked' COLLATE "C")},
		q{bf_agg(blind, 9, 1e-6, 'blocked' COLLATE "C") OVER ()},
		q{bf_agg(CASE WHEN true THEN plain ELSE blind END)},
		q{bf_agg(CASE WHEN true THEN plain ELSE blind END) OVER ()})
	{
		like(failure($server, "SELECT $call FROM names", 'unicode'), qr/nondeterministic collation/, "refused: $call");
	}
	is(query($server, "SELECT bf_contains(bf_agg(plain) OVER (), 'a'), max(blind) OVER (), bf_agg(1) OVER () @> 1 FROM names", 'unicode'),
		't|A|t', 'other functions of the window may use the collation');
}

done_testing();
