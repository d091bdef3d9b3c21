# A renewal is stopped in each of its steps. There rows are written and read, also on a standby.
# Then it goes on, is cancelled or crashes.
# On the newest version too.
use strict;
use warnings;

use BloomTest;
use RenewalTest;
use Test::More;

# Nobody but the test may hold a buffer lock for a renewal to wait on.
my $server = new_renewal_server('steps', 'shared_buffers = 128MB', 'bgwriter_lru_maxpages = 0', 'checkpoint_timeout = 1d', 'max_wal_size = 2GB');
my $standby = new_standby($server);

my @steps = qw(close scan reserve write publish);
my %states = (close => 'open', scan => 'closed open', reserve => 'closed open', write => 'closed open reserved', publish => 'closed open reserved');
my %definitions = (map => 'bloommap (k, gate(k))', bf => 'bloomfilter (gate(k)) WITH (fpr = 1e-9)');
my ($main, $holder);
my $last_key = 10000;

# Inserts into old and new pages, and updates with and without a new key, on both sides of a stopped scan.
sub write_rows
{
	my ($table) = @_;
	my $key = $last_key += 10000;

	$main->query_safe(qq{
		INSERT INTO $table SELECT $key + i, CASE WHEN i > 5 THEN repeat('x', 7000) END FROM generate_series(1, 10) i;
		UPDATE $table SET k = $key + 1000 + k WHERE k % 500 = $key / 10000 % 500 AND k <= 3000;
		UPDATE $table SET pad = 'changed' WHERE k % 400 = 3});
	return;
}

# Leaves a VACUUM waiting in the given step. Steps 1, 3 and 5 end by changing the metapage.
sub stop_renewal
{
	my ($case) = @_;
	my ($table, $index, $step) = @$case{qw(table index step)};
	my $vacuum = $case->{vacuum} = connect_to($server);
	my $gate = $case->{gate};
	my $page;

	$holder->query_safe($step eq 'close' ? "SELECT lock_page('$index', 0)" : "SELECT pg_advisory_lock($gate)");
	start($vacuum, "SET test.gates = $gate; VACUUM VERBOSE $table");
	wait_for_event($main, $vacuum, $step eq 'close' ? 'BufferContent' : 'advisory');
	return if $step =~ /close|scan/;

	# The writers get their layer now, as they could not while the metapage is held.
	write_rows($table);
	$holder->query_safe("SELECT lock_page('$index', 0), pg_advisory_unlock($gate)");
	wait_for_event($main, $vacuum, 'BufferContent');
	return if $step eq 'reserve';

	$page = $main->query_safe("SELECT pg_relation_size('$index') / current_setting('block_size')::int - 1");
	$holder->query_safe("SELECT lock_page('$index', $page), unlock_page('$index', 0)");
	wait_until($main, "states('$index') ~ 'reserved'");
	wait_for_event($main, $vacuum, 'BufferContent');
	is($main->query_safe("SELECT $page - first_page BETWEEN 1 AND pages - 1 FROM runs('$index') WHERE state = 'reserved'"),
		't', "$index: a part of the new layer is written");
	return if $step eq 'write';

	$holder->query_safe("SELECT lock_page('$index', 0), unlock_page('$index', $page)");
	wait_until($main, "EXISTS (SELECT FROM pg_locks WHERE pid = $vacuum->{pid} AND locktype = 'extend')");
	wait_for_event($main, $vacuum, 'BufferContent');
	return;
}

sub check_rows
{
	my ($when, $node, @cases) = @_;
	my $tables = join ',', map { $_->{table} } @cases;

	is(query($node, "SELECT t FROM unnest('{$tables}'::regclass[]) t WHERE wrong_keys(t) > 0"), '', "$when: no index loses a row");
	return;
}

for my $ending (qw(go_on cancel crash))
{
	my @cases;

	($main, $holder) = (connect_to($server), connect_to($server));
	for my $method (sort keys %definitions)
	{
		for my $step (@steps)
		{
			my $table = "${ending}_${step}_of_$method";

			push @cases, { table => $table, index => "${table}_$method", step => $step, gate => 1451 + 5 * @cases };
			$main->query_safe(qq{
				CREATE TABLE $table (k bigint, pad text) WITH (fillfactor = 50);
				ALTER TABLE $table ALTER pad SET STORAGE plain;
				INSERT INTO $table SELECT generate_series(1, 3000);
				CREATE INDEX ${table}_$method ON $table USING $definitions{$method};
				DELETE FROM $table WHERE k % 5 = 0});
		}
	}

	$holder->query_safe('BEGIN');
	for my $case (@cases)
	{
		stop_renewal($case);
		write_rows($case->{table});
		is($main->query_safe("SELECT states('$case->{index}')"), $states{ $case->{step} }, "$case->{index} is stopped in its step");
	}
	if ($ending eq 'go_on')
	{
		check_rows('stopped', $server, @cases);
		$server->wait_for_catchup($standby, 'replay', $server->lsn('flush'));
		check_rows('stopped, on the standby', $standby, @cases);
		is($main->query_safe("SELECT bool_and(f \@> k) FROM $_->{table}, CAST(bf_index_snapshot('$_->{index}')::bytea AS bloomfilter) f"),
			't', "$_->{index}: its snapshot is a valid and whole value")
		  for grep { $_->{index} =~ /bf$/ } @cases;
	}

	if ($ending eq 'crash')
	{
		crash($server);
		$_->{run}->kill_kill for $main, $holder, map { $_->{vacuum} } @cases;
		$main = connect_to($server);
		is($main->query_safe("SELECT states('$_->{index}')"), $states{ $_->{step} }, "$_->{index} is as the crash found it") for @cases;
	}
	else
	{
		$main->query_safe("SELECT pg_cancel_backend($_->{vacuum}{pid})") for $ending eq 'cancel' ? @cases : ();
		$holder->query_safe('ROLLBACK');
		$holder->quit;
		for my $case (@cases)
		{
			like(renewed(finish($case->{vacuum})), $ending eq 'cancel' ? qr/^ERROR: +canceling statement due to user request$/ : qr/^$case->{index}$/,
				"$case->{index}: VACUUM ends as it should");
			$case->{vacuum}->quit;
		}
	}
	write_rows($_->{table}) for @cases;
	check_rows($ending, $server, @cases);

	for my $case (@cases)
	{
		my ($table, $index) = @$case{qw(table index)};
		my $stale = $index =~ /bf$/
		  ? "count(*) FROM generate_series(5, 3000, 5) i WHERE bf_index_contains('$index', i)"
		  : "analyzed('SELECT * FROM $table WHERE k IN (5, 505, 1005, 1505, 2005, 2505)') -> 'Heap Pages'";

		unlike(finish($main, "VACUUM $table"), qr/./, "$index: the next VACUUM has no complaint");
		like($main->query_safe("SELECT states('$index'), $stale"), qr/^open( open)?\|[01]$/, "$index: and the deleted rows are gone from it");
	}
	check_rows("$ending, then VACUUM", $server, @cases);
	$main->query_safe('SELECT pg_current_xact_id(), pg_switch_wal()');
	$server->wait_for_catchup($standby);
	check_rows("$ending, on the standby", $standby, @cases);
	$main->quit;
}

done_testing();
