# Autovacuum alone, at its default thresholds, keeps both indexes small and exact.
# On the newest version too.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use RenewalTest;
use Test::More;

my $ROWS = 200000;
my $server = new_renewal_server('autovacuum', 'autovacuum_naptime = 1', 'autovacuum_vacuum_cost_delay = 0');
my $main = connect_to($server);
my $has_hot_keys = $main->query_safe('SHOW server_version_num') >= 160000;

# A connection reports its counts when it ends, if not before.
query($server, qq{
	CREATE TABLE turning AS SELECT i AS id, md5(i::text)::uuid AS k FROM generate_series(1, $ROWS) i;
	CREATE INDEX turning_tree ON turning (k);
	CREATE INDEX turning_map ON turning USING bloommap (k);
	CREATE INDEX turning_bf ON turning USING bloomfilter (k);

	CREATE TABLE orders AS SELECT k, CASE WHEN k % 100 = 0 THEN 'pending' ELSE 'done' END AS state FROM generate_series(1, $ROWS) k;
	CREATE INDEX orders_map ON orders USING bloommap (k, state);
	UPDATE orders SET state = 'done' WHERE state = 'pending';

	CREATE TABLE loaded (k int);
	CREATE INDEX loaded_map ON loaded USING bloommap (k);
	CREATE INDEX loaded_bf ON loaded USING bloomfilter (k);
	INSERT INTO loaded SELECT generate_series(1, $ROWS);

	-- Pruning can keep the dead rows of HOT updates below any threshold. High ones stand in for that.
	CREATE TABLE hot (k int, state text) WITH (fillfactor = 40, autovacuum_vacuum_threshold = 1000000, autovacuum_vacuum_insert_threshold = -1);
	INSERT INTO hot SELECT k, 'pending' FROM generate_series(1, 5000) k;
	CREATE INDEX hot_map ON hot USING bloommap (state);
	UPDATE hot SET state = 'done'});

# Only now, or it could come before an update, or with a snapshot that keeps the old rows.
$server->append_conf('postgresql.conf', 'autovacuum = on');
$server->reload;

sub pages_for_pending
{
	my ($table) = @_;
	return "(analyzed('SELECT * FROM $table WHERE state = ''pending''') -> 'Heap Pages')::int";
}

# A snapshot of a worker in another table can keep rows from one VACUUM. They are then left for the next.
sub turn_half_over
{
	my ($half) = @_;
	my $first = $half * $ROWS / 2 + 1;

	query($server, "BEGIN; DELETE FROM turning WHERE id < $first + $ROWS / 2;
		INSERT INTO turning SELECT i, md5(i::text)::uuid FROM generate_series($first + $ROWS, $first + $ROWS * 3 / 2 - 1) i; COMMIT");
	wait_until($main, "avg(bf_index_contains('turning_bf', md5(i::text)::uuid)::int) < 0.015 FROM generate_series($first, $first + $ROWS / 2 - 1, 11) i");
	return;
}

turn_half_over($_) for 0 .. 3;
pass('a live filter forgets deleted keys, four times over');
for ([ map => 0.35 ], [ bf => 0.25 ])
{
	my ($method, $share) = @$_;
	cmp_ok($main->query_safe("SELECT pg_relation_size('turning_$method')::float8 / pg_relation_size('turning_tree')"), '<=', $share,
		"$method: the index stays a fraction of the B-tree");
}
is($main->query_safe(q{DROP INDEX turning_tree; SELECT wrong_keys('turning', 'k', 'id % 29 = 0')}), 0, 'and no row is lost');

# A hundredth of the rows is below every threshold. The load before it is what brings autovacuum.
wait_until($main, pages_for_pending('orders') . ' <= 20');
pass('a value that has left its rows no longer leads to their pages');
wait_until($main, q{states('loaded_map') = 'open' AND states('loaded_bf') = 'open'});
pass('the layers of a load are merged');

# Before PostgreSQL 16, an update of a bloommap's key is never HOT.
if ($has_hot_keys)
{
	wait_until($main, pages_for_pending('hot') . ' <= 2');
	is($main->query_safe(q{SELECT autovacuum_count FROM pg_stat_user_tables WHERE relname = 'hot'}), 0,
		'autovacuum\'s ANALYZE renews a table that gets only HOT updates');
}
unlike(slurp_file($server->logfile), qr/WARNING|ERROR(?!: +canceling autovacuum)/, 'no worker complained');

$main->quit;
done_testing();
