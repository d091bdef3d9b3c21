# bf_agg with more keys than a regression test can afford, and with keys that it must refuse.
use strict;
use warnings;

use BloomTest;
use Test::More;

my $server = new_server('aggregates', 'jit = off');

# All rows pass through one worker, so that its states are as large as they can be.
my $one_worker = 'SET max_parallel_workers = 1; SET parallel_leader_participation = off; SET parallel_setup_cost = 0;';
query($server, 'CREATE UNLOGGED TABLE t AS SELECT generate_series(1, 8000000) AS k; ANALYZE t');

my $eight = 'SELECT ' . join(' AND ', map { "(bf_info(bf_agg(k + $_))).capacity = 8000000" } 1 .. 8) . ' FROM t';
like(query($server, "$one_worker EXPLAIN $eight"), qr/Partial Aggregate/, 'the plan is parallel');
is(query($server, "$one_worker $eight"), 't', 'eight self-sizing aggregates over 8 million rows');

my $too_large = 'SELECT ' . join(', ', map { "bf_agg(k + $_, 300000000) IS NULL" } 1 .. 3) . ' FROM t';
like(failure($server, "$one_worker $too_large"), qr/partial results of bf_agg for one row take more than 1 GB/,
	'states that no tuple can hold get an error of their own');

is(query($server, q{
	SELECT 8.0 * length(f::bytea) / 4000000 < 7.05, cardinality(bf_screen(f, ARRAY(SELECT generate_series(1, 4000000)))),
	       cardinality(bf_screen(f, ARRAY(SELECT generate_series(-1000000, -1)))) BETWEEN 9600 AND 10400
	FROM (SELECT bf_agg(k % 4000000 + 1, NULL, 0.01, 'static') FROM t) s(f)
}), 't|4000000|t', 'a large static filter has its size, its keys and its rate');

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
