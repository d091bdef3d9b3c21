# Workers store an item whenever a shared filter calls it new. Whatever fails, the filter stays in
# step with the rows, so that after the retries each item has exactly one.
# On the newest version too.
use strict;
use warnings;

use BloomTest;
use IPC::Run;
use PostgreSQL::Test::Utils;
use Test::More;
use Time::HiRes qw(usleep);

my $WORKERS = 4;
srand($ENV{SEED} // 1);

my $server = new_server('once', 'jit = off', 'log_min_messages = log');
my $folder = PostgreSQL::Test::Utils::tempdir;
query($server, q{
	SELECT bf_create_shared('seen', 'int', 1, 1e-9);
	CREATE TABLE inbox (item int);
	CREATE SEQUENCE turns;
	CREATE TABLE tally AS SELECT 0 AS n;

	-- Turns that are close together have items in common.
	CREATE PROCEDURE receive(items int) LANGUAGE plpgsql AS $$
	DECLARE
		first int := 4 * nextval('turns');
		batch int[] := ARRAY(SELECT first + (random() * 3 * items)::int FROM generate_series(1, items));
	BEGIN
		IF items = 1 THEN
			INSERT INTO inbox SELECT batch[1] WHERE bf_shared_add('seen', batch[1]);
		ELSE
			INSERT INTO inbox SELECT item FROM unnest(batch, bf_shared_add_many('seen', batch)) u(item, is_new) WHERE is_new;
		END IF;
	END $$;

	CREATE VIEW items AS
	SELECT generate_series(0, greatest(4 * last_value::int, (SELECT max(item) FROM inbox)) + 2000) AS item FROM turns;
});

# No transaction holds keys from two calls, so none can deadlock.
append_to_file("$folder/worker.sql", q{
	SET client_min_messages = error;
	SELECT setseed(:seed) \g /dev/null
	SELECT format((ARRAY[
		'%s', '%s', 'SET LOCAL synchronous_commit = off; %s',
		'BEGIN; %s; ROLLBACK',
		'BEGIN; %s; SELECT 1 / 0',
		'BEGIN; SAVEPOINT s; %s; ROLLBACK TO s; %1$s; RELEASE s; COMMIT',
		'BEGIN; %s; SELECT pg_sleep(0.002); COMMIT',
		'BEGIN ISOLATION LEVEL SERIALIZABLE; %s; UPDATE tally SET n = n + 1; COMMIT',
		'BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT sum(n) FROM tally; %s; SELECT pg_sleep(0.001); UPDATE tally SET n = 0; COMMIT'
		])[1 + floor(random() * 9)], format('CALL receive(%s)', (ARRAY[1, 1, 10, 60])[1 + floor(random() * 4)])), 'ROLLBACK'
	FROM generate_series(1, 500) \gexec
});

my (@workers, $watcher);
my $started = 0;

# Replaces the workers that have ended.
sub start_workers
{
	local $ENV{PGAPPNAME} = 'worker';
	for my $worker (@workers[ 0 .. $WORKERS - 1 ])
	{
		$worker->reap_nb if $worker;
		next if $worker && $worker->pumpable;
		$worker->finish if $worker;
		$worker = IPC::Run::start([ 'psql', '-Xq', '-v', 'VERBOSITY=sqlstate', '-v', 'seed=' . rand(), '-f', "$folder/worker.sql",
			$server->connstr('postgres') ], '<', '/dev/null', '>', '/dev/null', '2>', "$folder/errors_" . ++$started);
	}
	return;
}

# For when the server has stopped.
sub collect_workers
{
	$_->finish for splice @workers;
	$watcher->{run}->kill_kill;
	undef $watcher;
	return;
}

sub watch
{
	$watcher //= session($server);
	return scalar $watcher->query_safe(shift);
}

sub work_for_turns
{
	my $target = watch('SELECT last_value FROM turns') + shift;
	my $deadline = time + $PostgreSQL::Test::Utils::timeout_default;

	until (watch('SELECT last_value FROM turns') >= $target)
	{
		die 'the workers are stuck' if time > $deadline;
		start_workers();
		usleep(10_000);
	}
	return;
}

sub errors
{
	return map { slurp_file($_) =~ /(?:ERROR|FATAL|PANIC):  (\w{5})$/mg } glob "$folder/errors_*";
}

my $denied = q{SELECT count(*) FROM (TABLE inbox ORDER BY item DESC LIMIT 3000) recent WHERE NOT bf_shared_contains('seen', item)};

# Works on until each kind of failure has happened once more. Meanwhile no stored item is ever denied.
sub work_with_failures
{
	my $worker = q{FROM pg_stat_activity WHERE application_name = 'worker' AND state = 'active' ORDER BY random() LIMIT 1};
	my ($rounds, $wrong, %before, %after) = (0, 0);

	$before{$_}++ for errors();
	while (++$rounds <= 6 || grep { ($after{$_} // 0) == ($before{$_} // 0) } qw(22012 40001 57014 57P01))
	{
		die 'some kind of failure never happens' if $rounds > 500;
		for my $disturbance ("SELECT pg_cancel_backend(pid) FROM (SELECT pid $worker) w",
							 "SELECT pg_terminate_backend(pid) FROM (SELECT pid $worker) w", 'VACUUM seen')
		{
			work_for_turns(20);
			watch($disturbance);
		}
		watch('CHECKPOINT') if $rounds == 3;
		$wrong += watch($denied);
		%after = ();
		$after{$_}++ for errors();
	}
	is($wrong, 0, 'under load, the filter has the items that were just stored');
	return;
}

# In a transaction that is rolled back, so that the workers can go on afterwards.
sub each_item_once
{
	my ($when, $database) = @_;
	is(query($server, q{
		SELECT count(*) > 1000, count(*) - count(DISTINCT item) FROM inbox;
		SELECT count(*) FROM items LEFT JOIN inbox USING (item) WHERE bf_shared_contains('seen', item) <> (inbox.item IS NOT NULL);
		BEGIN;
		CREATE TABLE retried AS TABLE items;
		INSERT INTO inbox SELECT item FROM retried WHERE bf_shared_add('seen', item);
		SELECT count(*) - (SELECT count(*) FROM retried), count(*) - count(DISTINCT item) FROM inbox;
		ROLLBACK}, $database), "t|0\n0\n0|0", "each item has one row $when");
	return;
}

for my $crashes (1, 2)
{
	work_with_failures();
	work_for_turns(20);
	crash($server);
	collect_workers();
	each_item_once("after crash $crashes");
}

# The second dump reads the filter long after its snapshot was taken, and after a VACUUM.
work_for_turns(50);
system_or_bail('pg_dump', '--no-sync', '-f', "$folder/prompt", $server->connstr('postgres'));
my $exporter = session($server);
my $snapshot = $exporter->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT pg_export_snapshot()');
work_with_failures();
system_or_bail('pg_dump', '--no-sync', '-f', "$folder/late", "--snapshot=$snapshot", $server->connstr('postgres'));
$exporter->quit;

my $standby = new_standby($server);
work_with_failures();
is(query($standby, $denied), 0, 'and so has a standby');
work_for_turns(20);
$server->stop('immediate');
collect_workers();
$standby->promote;
$server = $standby;
each_item_once('after a promotion');

work_with_failures();
$server->restart;
collect_workers();
each_item_once('after more work on the new primary');
cmp_ok(query($server, q{SELECT layers FROM bf_shared_info('seen')}), '>', 1, 'the filter has grown');

for my $dump (qw(prompt late))
{
	query($server, "CREATE DATABASE $dump");
	query($server, "\\i $folder/$dump", $dump);
	each_item_once("in the restored $dump dump", $dump);
}
is(join(' ', grep { !/^(22012|25P02|40001|57014|57P0[123])$/ } errors()), '', 'the workers met no other error, such as a deadlock');

done_testing();
