# Writers race with readers, growth and rebuilds of a bloommap; then an immediate stop, and a standby.
# On every version.
use strict;
use warnings;

use BloomTest;
use MapTest;
use PostgreSQL::Test::Utils;
use Test::More;

use IPC::Run;

my $primary = new_map_server('map_primary', 'max_wal_size = 2GB');
query($primary, q{
	CREATE TABLE t (id bigserial PRIMARY KEY, client int, k bigint, tags int[]) WITH (fillfactor = 50);
	CREATE INDEX t_map ON t USING bloommap (k, tags);
	CREATE TABLE checked (k bigint, tags int[], pad name[] DEFAULT array_fill(''::name, '{7}')) WITH (fillfactor = 10);
	CREATE INDEX ON checked USING bloommap (k, tags);
	CREATE UNLOGGED TABLE fleeting AS SELECT 7 AS k;
	CREATE INDEX ON fleeting USING bloommap (k);

	-- The newest rows are the likeliest to be missed. Their second tag is on most pages.
	CREATE FUNCTION check_newest() RETURNS void LANGUAGE plpgsql STABLE AS $$
	DECLARE
		newest t;
	BEGIN
		FOR newest IN SELECT * FROM t ORDER BY id DESC LIMIT 10 LOOP
			ASSERT EXISTS (SELECT FROM t WHERE id + 0 = newest.id AND k = newest.k AND tags @> newest.tags), 'a row was missed';
		END LOOP;
	END $$;
});
my $standby = new_standby($primary);

# Each page is compared on replay, which is too slow for the clients below.
my $reader = session($standby);
$reader->query_safe('PREPARE look AS SELECT count(*) FROM checked WHERE k = 77 AND tags @> ARRAY[0]; BEGIN');
is($reader->query_safe('EXECUTE look'), 0, 'a standby plans with an empty index');
query($primary, q{
	SET wal_consistency_checking = 'generic';
	INSERT INTO checked SELECT i, ARRAY[0, i] FROM generate_series(1, 200) i;
});
query($primary, 'INSERT INTO checked SELECT 77, ARRAY(SELECT generate_series(0, 12000))');
$primary->wait_for_catchup($standby);
is($reader->query_safe('EXECUTE look'), 2, 'and its transaction finds rows in layers that came later');
$reader->quit;

my $directory = PostgreSQL::Test::Utils::tempdir;
my $rows = 'SELECT :client_id, :k + i, ARRAY[-:k - i, i % 3] FROM generate_series(1, 20) i';
my %scripts = (
	insert => "INSERT INTO t (client, k, tags) $rows;",
	rollback => "BEGIN;\nINSERT INTO t (client, k, tags) $rows;\nROLLBACK;",
	update => 'UPDATE t SET k = :k + id WHERE id BETWEEN :id AND :id + 20 AND client = :client_id;',
	delete => 'DELETE FROM t WHERE id = :id AND client = :client_id;',
	check => 'SELECT check_newest();');
append_to_file("$directory/$_", "\\set k random(1, 50000000)\n\\set id random(1, 20000)\n$scripts{$_}\n") for keys %scripts;

sub wait_for_rows
{
	my $goal = query($primary, 'SELECT last_value + ' . shift() . ' FROM t_id_seq');
	$primary->poll_query_until('postgres', "SELECT last_value > $goal FROM t_id_seq") or die 'the writers stopped';
	return;
}

my $messages = '';
my $clients = IPC::Run::start(
	[ 'pgbench', '--no-vacuum', '--client=4', '--time=600', '--rate=1500', '--random-seed=1',
		(map { "--file=$directory/$_" } sort keys %scripts), $primary->connstr('postgres') ],
	'>&', \$messages);
wait_for_rows(15000);
cmp_ok(query($primary, q{SELECT layers FROM bloommap_stat('t_map')}), '>', 1, 'the index grew under load');
is(query($primary, q{SELECT missed('t')}), 0, 'and misses no row');

for my $command ('CREATE INDEX CONCURRENTLY second ON t USING bloommap (k, tags); DROP INDEX CONCURRENTLY t_map',
	'VACUUM t; REINDEX INDEX CONCURRENTLY second')
{
	query($primary, $command);
	is(query($primary, q{SELECT missed('t')}), 0, "no row is missed after $command");
}
wait_for_rows(2000);
$primary->stop('immediate');
$clients->finish;
is(join('', grep { /ERROR|PANIC/ } split /^/, slurp_file($primary->logfile)), '', 'no client got an error');

$primary->start;
is(query($primary, q{SELECT missed('t'), missed('checked')}), '0|0', 'no row is missed after the crash');
is(query($primary, 'INSERT INTO fleeting VALUES (8); SELECT k FROM fleeting WHERE k IN (7, 8)'), 8, 'an unlogged index is empty and usable');
$primary->wait_for_catchup($standby);

# The crash can leave the primary with empty pages that were never logged, and those alter a size and a rate.
my $contents = q{SELECT segments, estimated_entries, bf_map_info('checked_k_tags_idx'), missed('t', 10) FROM bf_map_info('second')};
is(query($standby, $contents), query($primary, $contents), 'the standby has the same bits and rows');

$primary->stop;
$standby->promote;
is(query($standby, q{INSERT INTO t (k) SELECT generate_series(1, 5000); SELECT missed('t', 10)}), 0, 'a promoted standby goes on');

done_testing();
