# Every add whose commit was acknowledged outlasts a crash or a failover.
# On every version.
use strict;
use warnings;

use BloomTest;
use IPC::Run;
use PostgreSQL::Test::Utils;
use Test::More;

# Nothing but a commit is to write WAL out.
my $primary = new_server('primary', 'wal_writer_delay = 10s', 'bgwriter_lru_maxpages = 0', 'max_prepared_transactions = 1');
query($primary, q{
	SELECT bf_create_shared('seen', 'int', 1, 1e-9), bf_create_shared('recent', 'int', 1000, generations => 2);
	SELECT bf_shared_add('seen', 0), bf_shared_add(bf_create_shared('fleeting', 'int'), 1);
	ALTER TABLE fleeting SET UNLOGGED;
});

# Starts clients that add the same keys, a transaction each, and calls a function to end the server.
# Returns how many of the keys that were acknowledged the survivor lacks.
sub lost_under_load
{
	my ($first, $end_server) = @_;
	my $script = $primary->basedir . "/adds_$first";
	append_to_file($script, qq{SELECT format('SELECT %s, bf_shared_add(''seen'', %1\$s)', i) FROM generate_series($first, $first + 29999) i \\gexec});
	my @logs = map { $primary->basedir . "/acknowledged_${first}_$_" } 1 .. 3;
	my @clients = map { IPC::Run::start([ 'psql', '-XAtq', '-v', 'ON_ERROR_STOP=1', '-f', $script, $primary->connstr('postgres') ], '>', $_, '2>', '/dev/null') } @logs;

	$primary->poll_query_until('postgres', "SELECT bf_shared_contains('seen', $first + 900)") or die 'no load';
	my $survivor = $end_server->();
	$_->finish for @clients;

	my $answers = join '', map { slurp_file($_) } @logs;
	my $keys = join ',', $answers =~ /^(\d+)\|[tf]$/mg;
	like($answers, qr/\|f$/m, 'some adds returned false');
	return query($survivor, "SELECT count(*) FROM unnest('{$keys}'::int[]) k WHERE NOT bf_shared_contains('seen', k)");
}

is(lost_under_load(1000000, sub { crash($primary); $primary }), 0, 'a crash under load loses no key');
is(query($primary, q{SELECT bf_shared_contains('fleeting', 1), bf_shared_add('fleeting', 1)}), 'f|t', 'an unlogged filter is empty and usable');

# These find a key whose commit was asynchronous, and write nothing themselves.
my $key = 0;
for my $transaction ('%s', 'BEGIN; SELECT FROM pg_current_xact_id(); SAVEPOINT s; %s; ROLLBACK TO s; COMMIT', q{BEGIN; %s; PREPARE TRANSACTION 'p'})
{
	my $add = sprintf q{SELECT bf_shared_add('seen', %d)}, ++$key;

	# The claim reaches the disk, so that only the commit record is in doubt.
	query($primary, "SET synchronous_commit = off; BEGIN; $add; CHECKPOINT; COMMIT");
	like(query($primary, sprintf $transaction, $add), qr/^f$/m, 'the key is known');
	crash($primary);
	is(query($primary, "SELECT bf_shared_contains('seen', $key)"), 't', "and outlasts a crash after: $transaction");
}
query($primary, q{COMMIT PREPARED 'p'});

# A crash undoes what is open, and keeps pending what is prepared.
my $open = session($primary);
$open->query_safe(q{BEGIN; SELECT bf_shared_add('seen', 10)});
query($primary, q{BEGIN; SELECT bf_shared_add('seen', 11); PREPARE TRANSACTION 'p'});
crash($primary);
$open->{run}->kill_kill;
is(query($primary, q{VACUUM seen; SELECT bf_shared_contains_many('seen', ARRAY[10, 11]), bf_shared_add('seen', 10)}), '{f,f}|t', 'a crash undoes an open add');
like(failure($primary, q{SET lock_timeout = 10; SELECT bf_shared_add('seen', 11)}), qr/lock timeout/, 'a prepared one is still waited for');
is(query($primary, q{COMMIT PREPARED 'p'; SELECT bf_shared_add('seen', 11)}), 'f', 'and then seen');

my $standby = new_standby($primary);
query($primary, q{ALTER SYSTEM SET synchronous_standby_names = '*'; SELECT pg_reload_conf()});
$primary->poll_query_until('postgres', q{SELECT sync_state = 'sync' FROM pg_stat_replication}) or die 'no standby';

# Growth, rotation, reuse of pages and a restore, with every replayed page compared to the primary's.
my $reader = session($standby);
my $round = q{SELECT bf_shared_rotate('recent'), bf_shared_add_many('recent', ARRAY(SELECT generate_series(%d, %d))) IS NULL;
	VACUUM (TRUNCATE off) recent; SELECT FROM pg_logical_emit_message(true, 'applied', '');};
my $applied = q{SET synchronous_commit = remote_apply; SET wal_consistency_checking = generic;};
query($primary, $applied . sprintf $round, 1, 9000);
is($reader->query_safe(q{BEGIN; SELECT bf_shared_contains_many('recent', ARRAY[1, 10001])}), '{t,f}', 'a standby answers as soon as an add is applied');
$reader->query_safe('DECLARE dump CURSOR FOR SELECT segment FROM recent; FETCH dump');
query($primary, $applied . sprintf($round, 5001, 9000) . sprintf($round, 10001, 19000)
	  . 'CREATE TABLE copy (LIKE recent INCLUDING DEFAULTS) USING bloomfilter_shared; INSERT INTO copy TABLE recent');
is($reader->query_safe(q{SELECT bf_shared_contains_many('recent', ARRAY[1, 10001])}), '{f,t}', 'and follows rotations');
$reader->query_safe(q{DO $$ DECLARE c refcursor := 'dump'; BEGIN MOVE FORWARD ALL IN c; RAISE 'no conflict';
	EXCEPTION WHEN serialization_failure THEN END $$; ROLLBACK});
pass('a dump there fails if its pages are used again');
$reader->quit;

# A standby does not see an open add, and follows VACUUM as it moves layers down and shortens the file.
$open = session($primary);
$open->query_safe(q{BEGIN; SELECT bf_shared_add('seen', 12)});
query($primary, $applied . q{SELECT bf_shared_add('seen', 13)});
is(query($standby, q{SELECT bf_shared_contains_many('seen', ARRAY[12, 13]), bf_shared_snapshot('seen') @> 12}), '{f,t}|f', 'it lacks the keys of open transactions');
$open->query_safe($applied . 'COMMIT');
$open->quit;
query($primary, $applied . q{
	SELECT bf_shared_add_many(bf_create_shared('moved', 'int', 1000), ARRAY(SELECT generate_series(1, 30000))) IS NULL;
	VACUUM moved; VACUUM FULL copy; SELECT FROM pg_logical_emit_message(true, 'applied', '')});
is(query($standby, q{SELECT bf_shared_contains('seen', 12), count(*), (SELECT bytes * 8 < bits * 1.5 FROM bf_shared_info('moved'))
	FROM generate_series(1, 30000) i WHERE bf_shared_contains('moved', i)}),
	't|30000|t', 'until they commit, and it follows VACUUM');

my $contents = q{SELECT md5(bf_shared_snapshot('recent')::bytea), md5(bf_shared_snapshot('copy')::bytea)};
is(query($standby, $contents), query($primary, $contents), 'the standby has the same bits');
like(failure($standby, q{SELECT bf_shared_add('seen', 1)}), qr/read-only transaction/, 'it cannot add');
like(failure($standby, q{SELECT bf_shared_contains('fleeting', 1)}), qr/during recovery/, 'nor ask an unlogged filter');

# An add that returns false waits for the standby too.
$standby->stop;
my ($other, $waiter) = map { session($primary) } 1, 2;
$other->query_safe(q{SET synchronous_commit = local; SELECT bf_shared_add('seen', 99)});
$waiter->query_until(qr/sent/, "\\echo sent\nSELECT bf_shared_add('seen', 99);\n");
ok($primary->poll_query_until('postgres', q{SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'SyncRep'}), 'a commit waits for the standby');
$standby->append_conf('postgresql.conf', 'wal_receiver_status_interval = 1');
$standby->start;
like($waiter->query_safe('SELECT 1'), qr/^f$/m, 'and then returns false');
$_->quit for $other, $waiter;

is(lost_under_load(2000000, sub { $primary->stop('immediate'); $standby->promote; $standby }), 0, 'a failover under load loses no key');
is(query($standby, q{SELECT bf_shared_add_many('seen', ARRAY[99, 100])}), '{f,t}', 'and the new primary goes on');

done_testing();
