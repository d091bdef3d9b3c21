# Seeded concurrent writers and readers, with rebuilds and an immediate stop in the middle.
# On every version.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;

use IPC::Run;

my $server = new_server('workload');
query($server, q{
	CREATE TABLE t (id bigserial PRIMARY KEY, client int, k bigint);
	CREATE INDEX t_bf ON t USING bloomfilter (k) WITH (capacity = 1);

	-- The newest rows are the likeliest to be missed. Each is looked up through the prescreen.
	CREATE FUNCTION check_newest() RETURNS void LANGUAGE plpgsql STABLE AS $$
	DECLARE
		newest t;
	BEGIN
		FOR newest IN SELECT * FROM t ORDER BY id DESC LIMIT 20 LOOP
			ASSERT EXISTS (SELECT FROM t WHERE id = newest.id AND k = newest.k), 'a row was skipped';
			ASSERT bf_index_contains('t_bf', newest.k), 'a key was denied';
		END LOOP;
	END $$;
});

my $directory = PostgreSQL::Test::Utils::tempdir;
my %scripts = (
	insert => 'INSERT INTO t (client, k) SELECT :client_id, :k + i FROM generate_series(1, 20) i;',
	rollback => "BEGIN;\nINSERT INTO t (client, k) SELECT :client_id, :k + i FROM generate_series(1, 5) i;\nROLLBACK;",
	update => 'UPDATE t SET k = :k WHERE id = :id AND client = :client_id;',
	delete => 'DELETE FROM t WHERE id = :id AND client = :client_id;',
	check => 'SELECT check_newest();');
append_to_file("$directory/$_", "\\set k random(1, 50000000)\n\\set id random(1, 20000)\n$scripts{$_}\n") for keys %scripts;

my $messages;

sub start_clients
{
	my ($seed) = @_;
	$messages = '';
	return IPC::Run::start(
		[ 'pgbench', '--no-vacuum', '--client=4', '--time=600', '--protocol=prepared', "--random-seed=$seed",
			(map { "--file=$directory/$_" } sort keys %scripts), $server->connstr('postgres') ],
		'>&', \$messages);
}

sub wait_for_rows
{
	my $goal = query($server, 'SELECT last_value + ' . shift() . ' FROM t_id_seq');
	$server->poll_query_until('postgres', "SELECT last_value > $goal FROM t_id_seq") or die 'the writers stopped';
	return;
}

my $clients = start_clients(1);
wait_for_rows(60000);
$server->stop('immediate');
$clients->finish;
$server->start;
cmp_ok(query($server, q{SELECT layers FROM bf_index_info('t_bf')}), '>', 1, 'the index grew under load');
is(lost_keys($server, 't'), 0, 'no key is lost by the crash');

$clients = start_clients(2);
for my $command ('CREATE INDEX CONCURRENTLY second ON t USING bloomfilter (k)', 'VACUUM t', 'REINDEX INDEX CONCURRENTLY second',
	'DROP INDEX CONCURRENTLY second', ('REINDEX INDEX CONCURRENTLY t_bf') x 5)
{
	query($server, $command);
	wait_for_rows(3000);
	is(lost_keys($server, 't'), 0, "no key is lost by $command");
	is(query($server, q{SELECT count(*) FROM t, to_regclass('second') i WHERE NOT bf_index_contains(i, k)}), 0, 'nor in the second index')
	  if $command =~ /^(?!DROP).*second/;
}
$server->stop('immediate');
$clients->finish;
is(join('', grep { /ERROR|PANIC/ } split /^/, slurp_file($server->logfile)), '', 'no client got an error');
$server->start;
is(lost_keys($server, 't'), 0, 'no key is lost by the second crash');

done_testing();
