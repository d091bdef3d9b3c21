# The index after a crash and on a standby, with every replayed page compared to the primary's.
# On every version.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $primary = new_server('primary', "wal_consistency_checking = 'generic'", 'max_wal_size = 2GB');
query($primary, q{
	CREATE TABLE t (k bigint);
	CREATE INDEX t_bf ON t USING bloomfilter (k);
	CREATE TABLE wide (k bigint);
	CREATE INDEX wide_bf ON wide USING bloomfilter (k) WITH (fpr = 1e-9, capacity = 1);
	CREATE UNLOGGED TABLE fleeting (k bigint);
	INSERT INTO fleeting VALUES (7);
	CREATE INDEX fleeting_bf ON fleeting USING bloomfilter (k);
	CREATE FUNCTION known(key int) RETURNS bool LANGUAGE plpgsql AS $$ BEGIN RETURN bf_index_contains('t_bf', key); END $$;
});
my $standby = new_standby($primary);
my $contents = q{SELECT md5(bf_index_snapshot('t_bf')::bytea), md5(bf_index_snapshot('wide_bf')::bytea)};

# One connection, one transaction and one cached plan, while the primary grows the index.
my $reader = session($standby);
$reader->query_safe('PREPARE look AS SELECT count(*) FROM t WHERE k = 77; BEGIN');
is($reader->query_safe('SELECT known(77)'), 'f', 'a standby denies an absent key');
like($reader->query_safe('EXPLAIN ANALYZE EXECUTE look'), qr/Scans Skipped: 1/, 'a standby skips a scan');
query($primary, q{
	INSERT INTO t SELECT generate_series(100, 22000);
	INSERT INTO t VALUES (77);
	INSERT INTO wide SELECT generate_series(1, 3000);
});
$primary->wait_for_catchup($standby);
is(query($primary, q{SELECT layers FROM bf_index_info('t_bf')}), 2, 'the index grew');
is($reader->query_safe('SELECT known(77)'), 't', 'the same connection finds the key after replay');
is($reader->query_safe('EXECUTE look'), 1, 'so does its cached plan');
$reader->query_safe('COMMIT');
is(query($standby, $contents), query($primary, $contents), 'the standby has the same bits');

my $before = query($primary, $contents);
crash($primary);
is(query($primary, $contents), $before, 'crash recovery gives the same bits');
is(lost_keys($primary, $_), 0, "$_ has lost no key") for qw(t wide);

my $refill = q{INSERT INTO fleeting VALUES (8); SELECT bf_index_contains('fleeting_bf', 8), bf_index_contains('fleeting_bf', 7)};
is(query($primary, $refill), 't|f', 'an unlogged index is empty and usable after a crash');
like(failure($standby, q{SELECT bf_index_contains('fleeting_bf', 8)}), qr/during recovery/, 'a standby refuses an unlogged index');

# The primary builds for its own snapshots only, and knows nothing of the standby's.
query($primary, 'CREATE TABLE shrinking AS SELECT generate_series(1, 3) AS k');
my $key = 0;
for my $build ('CREATE INDEX shrinking_bf ON shrinking USING bloomfilter (k)', 'REINDEX INDEX shrinking_bf')
{
	$key++;
	$primary->wait_for_catchup($standby);
	$reader->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1');
	query($primary, "DELETE FROM shrinking WHERE k = $key; $build");
	$primary->wait_for_catchup($standby);
	is(query($standby, "SELECT bf_index_contains('shrinking_bf', $key)"), 'f', "$build left the key out");
	is($reader->query_safe("SELECT count(*), bf_index_contains('shrinking_bf', $key) FROM shrinking WHERE k = $key"),
		'1|t', 'an older snapshot on the standby still finds it');
	$reader->query_safe('COMMIT');
}
$reader->quit;

$primary->stop;
$standby->promote;
query($standby, 'INSERT INTO t SELECT generate_series(30000, 31000)');
is(lost_keys($standby, 't'), 0, 'a promoted standby goes on');
is(query($standby, $refill), 't|f', 'and so does its unlogged index');

done_testing();
