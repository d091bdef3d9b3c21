# Snapshots and cursors on a standby, which the primary neither knows of nor waits for.
# On the newest version too.
use strict;
use warnings;

use BloomTest;
use RenewalTest;
use Test::More;

my $primary = new_renewal_server('horizon', 'wal_level = logical');

# The slot keeps the catalogs from being pruned, for which replay would cancel an old snapshot.
query($primary, q{SELECT pg_create_logical_replication_slot('catalogs', 'pgoutput')});
my $standby = new_standby($primary);
my ($main, $vacuum, $idle) = map { connect_to($primary) } 1 .. 3;
my ($old, $new) = map { connect_to($standby) } 1 .. 2;
my %definitions = (map => 'bloommap (gate(k))', bf => 'bloomfilter (gate(k)) WITH (fpr = 1e-6)');

# VACUUM does not flush its WAL, but a commit does.
sub catch_up
{
	$main->query_safe('SELECT pg_current_xact_id(), pg_logical_emit_message(true, \'\', \'\')');
	wait_until($new, "pg_last_wal_replay_lsn() >= '" . $main->query_safe('SELECT pg_current_wal_flush_lsn()') . "'");
	return;
}

# The pages are half empty, or a reader on the primary would prune them, and replay cancel the old snapshot.
sub new_table
{
	my ($table) = @_;
	$main->query_safe(qq{
		CREATE TABLE $table (k bigint) WITH (fillfactor = 10);
		INSERT INTO $table SELECT generate_series(1, 1000);
		ALTER TABLE $table SET (fillfactor = 100)});
	return;
}

# Whether the index rules out a key that the table never had.
sub rules_out
{
	my ($session, $table, $method) = @_;
	return $session->query_safe($method eq 'bf'
		? "SELECT NOT bf_index_contains('${table}_bf', 0)"
		: "SELECT (analyzed('SELECT * FROM $table WHERE gate(k) = 0') -> 'Heap Pages')::int = 0");
}

sub check_snapshots
{
	my ($table, $method, $event) = @_;
	my $rows = "SELECT count(*), wrong_keys('$table', 'gate(k)') FROM $table";

	catch_up();
	is($old->query_safe($rows), '1000|0', "$method: an old snapshot has its rows after $event");
	is($new->query_safe($rows), '900|0', "$method: so has a new one");
	is(rules_out($new, $table, $method), 't', "$method: which the index serves");
	return;
}

for my $method (sort keys %definitions)
{
	my $table = "renewed_by_$method";

	# The rows are deleted after VACUUM's own pass over the table, so that it does not prune them.
	new_table($table);
	$main->query_safe("CREATE INDEX ${table}_$method ON $table USING $definitions{$method};
		DELETE FROM $table WHERE k % 7 = 0; INSERT INTO $table SELECT generate_series(7, 1000, 7); SELECT pg_advisory_lock(1)");
	start($vacuum, "SET test.gates = 1; VACUUM VERBOSE $table");
	wait_for_event($main, $vacuum, 'advisory');
	catch_up();
	$old->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT');
	$main->query_safe("DELETE FROM $table WHERE k > 900; SELECT pg_advisory_unlock(1)");
	is(renewed(finish($vacuum)), "${table}_$method", "$method: the index is renewed");
	is($main->query_safe("SELECT count(*) FROM generate_series(901, 1000) i WHERE bf_index_contains('${table}_bf', i)"), 0, 'without the deleted keys')
	  if $method eq 'bf';
	check_snapshots($table, $method, 'a renewal');
	like(finish($old, "SELECT bf_index_snapshot('${table}_bf')"), qr/would lack keys/, 'the old one gets no filter value that lacks them') if $method eq 'bf';
	$old->query_safe('ROLLBACK');

	for my $build ('CREATE INDEX', 'REINDEX')
	{
		$table = ($build eq 'REINDEX' ? 'rebuilt' : 'built') . "_by_$method";
		my $create = "${table}_$method ON $table USING $definitions{$method}";

		new_table($table);
		$main->query_safe("CREATE INDEX $create") if $build eq 'REINDEX';
		catch_up();
		$old->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT');
		$main->query_safe("DELETE FROM $table WHERE k > 900; "
			  . ($build eq 'REINDEX' ? "REINDEX INDEX CONCURRENTLY ${table}_$method" : "CREATE INDEX CONCURRENTLY $create"));
		check_snapshots($table, $method, "$build CONCURRENTLY");
		like(finish($old, "SELECT bf_index_snapshot('${table}_bf')"), qr/would lack keys/, 'the old one gets no filter value') if $method eq 'bf';
		$old->query_safe('ROLLBACK');
	}

	# The primary has a snapshot as old as the cursor's, so replay has no reason to cancel that.
	$table = "reused_by_$method";
	new_table($table);
	$main->query_safe("CREATE INDEX ${table}_$method ON $table USING " . $definitions{$method} =~ s/gate\(k\)/k/r);
	$main->query_safe("CREATE INDEX ON $table (k); ANALYZE $table") if $method eq 'bf';
	catch_up();
	my $lookups = "SELECT (SELECT count(*) FROM $table WHERE k = i) FROM generate_series(-3000, 1000) i";
	like($old->query_safe("EXPLAIN $lookups"), qr/${table}_$method/, "$method: a cursor uses the index");
	$idle->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT');
	$old->query_safe("BEGIN; DECLARE c CURSOR FOR $lookups; MOVE 2 IN c");
	$main->query_safe("INSERT INTO $table SELECT generate_series(10001, 130000)");
	is(renewed(finish($vacuum, "RESET test.gates; VACUUM VERBOSE $table")), "${table}_$method", "$method: its layers are merged");

	# The gap goes to the next layer that fits, be it one for growth or a renewed one.
	my $reused = "SELECT EXISTS (SELECT FROM runs('${table}_$method') WHERE first_page = 1 AND stamp > 2)";
	$main->query_safe("BEGIN; UPDATE $table SET k = -k WHERE k % 10 = 0; ROLLBACK");
	$main->query_safe("VACUUM (TRUNCATE off) $table") if $main->query_safe($reused) eq 'f';
	is($main->query_safe($reused), 't', "$method: their pages are used again");
	catch_up();
	is(scalar(grep { $_ } split /\n/, $old->query_safe('FETCH ALL FROM c; COMMIT')), 1000, "$method: and the cursor misses no row");
	$idle->query_safe('COMMIT');
}

$_->quit for $main, $vacuum, $idle, $old, $new;
done_testing();
