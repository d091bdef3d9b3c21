# A screened scan is set up late, and on a standby an index can be dropped without waiting for the query.
# On the newest version too.
use strict;
use warnings;

use BloomTest;
use Test::More;

my $primary = new_server('prescreen', 'max_standby_streaming_delay = -1');
query($primary, q{
	CREATE TABLE t AS SELECT generate_series(2, 20000, 2) AS k;
	CREATE INDEX t_bf ON t USING bloomfilter (k);
	CREATE INDEX t_btree ON t (k);
	CREATE FUNCTION look(wanted int) RETURNS SETOF int LANGUAGE plpgsql AS $$
	BEGIN
		RETURN QUERY SELECT (SELECT k FROM t WHERE k = key) FROM (SELECT wanted, pg_advisory_xact_lock(1) OFFSET 0) gate(key);
	END $$;
	ANALYZE t;
});
my $standby = new_standby($primary);
my ($gate, $reader, $horizon) = (session($standby), session($standby), session($primary));

# Pruning the catalogs would stop replay too, before it came to the lock.
$horizon->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1');

# Starts a query and holds it up just before its scan.
sub start_query
{
	$gate->query_safe('SELECT pg_advisory_lock(1)');
	$reader->query_until(qr/started/, "\\echo started\nSELECT look(2) AS found \\gset\n");
	$standby->poll_query_until('postgres', q{SELECT count(*) = 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted}) or die;
	return;
}

sub finish_query
{
	$gate->query_safe('SELECT pg_advisory_unlock(1)');
	return $reader->query_safe('SELECT :found');
}

# The planner locks every index, so this takes a cached plan.
$reader->query_safe('SET plan_cache_mode = force_generic_plan; SELECT look(2)');
like(query($standby, 'EXPLAIN SELECT (SELECT k FROM t WHERE k = key) FROM generate_series(1, 2) key'),
	qr/Bloom Prescreen.*t_btree/s, 'the node is above a B-tree scan');

start_query();
query($primary, 'DROP INDEX CONCURRENTLY t_btree');
ok($standby->poll_query_until('postgres', q{SELECT count(*) = 1 FROM pg_locks WHERE mode = 'AccessExclusiveLock' AND NOT granted}),
	'replay waits for a query that may yet need the B-tree');
is(finish_query(), 2, 'which finds its row');
$primary->wait_for_catchup($standby);

$reader->query_safe('SELECT look(2)');
start_query();
query($primary, 'DROP INDEX CONCURRENTLY t_bf');
$primary->wait_for_catchup($standby);
is(finish_query(), 2, 'a query whose filter is dropped under it scans');

$_->quit for $gate, $reader, $horizon;
done_testing();
