# The writers, readers and rows that a renewal could get wrong, each at its worst moment.
# On every version.
use strict;
use warnings;

use BloomTest;
use RenewalTest;
use Test::More;

my $server = new_renewal_server('races', 'bgwriter_lru_maxpages = 0', 'checkpoint_timeout = 1d');
my ($main, $holder, $vacuum, $other) = map { connect_to($server) } 1 .. 4;
my $has_hot_keys = $main->query_safe('SHOW server_version_num') >= 160000;
my %definitions = (map => 'bloommap (%s)', bf => 'bloomfilter (%s) WITH (fpr = 1e-6)');

# Table t, with the keys 1 to 3000 and these indexes on an expression.
sub new_table
{
	my ($expression, @methods) = @_;

	$main->query_safe(q{
		SET client_min_messages = warning; DROP TABLE IF EXISTS t; RESET client_min_messages;
		CREATE TABLE t (k bigint, id int, body text) WITH (fillfactor = 50);
		ALTER TABLE t ALTER body SET STORAGE external;
		INSERT INTO t SELECT generate_series(1, 3000)});
	$main->query_safe("CREATE INDEX t_$_ ON t USING " . sprintf($definitions{$_}, $expression)) for @methods;
	return;
}

# Leaves a dead row on each page. It is dead to every snapshot, as it was never committed.
sub make_due
{
	$main->query_safe('BEGIN; UPDATE t SET k = -k WHERE k % 50 = 0; ROLLBACK');
	return;
}

sub renew
{
	my (@methods) = @_;

	make_due();
	my $outcome = renewed(finish($vacuum, 'VACUUM VERBOSE t'));
	$outcome eq join(' ', map { "t_$_" } sort @methods) or die "VACUUM did not renew @methods: $outcome";
	return;
}

# Starts statements, and returns when they wait at the first of these gates.
sub stop_at
{
	my ($session, $sql, @gates) = @_;

	$holder->query_safe("SELECT pg_advisory_lock($_)") for @gates;
	start($session, "SET test.gates = '" . join(',', @gates) . "'; $sql; RESET test.gates");
	wait_at($session, $gates[0]);
	return;
}

sub wait_at
{
	my ($session, $gate) = @_;
	wait_until($main, "EXISTS (SELECT FROM pg_locks WHERE pid = $session->{pid} AND objid = $gate AND NOT granted)");
	return;
}

sub open_gate
{
	$holder->query_safe('SELECT pg_advisory_unlock(' . shift() . ')');
	return;
}

sub wrong_keys
{
	my ($session, $key) = @_;
	return $session->query_safe("SELECT wrong_keys('t', '" . ($key // 'k') . "')");
}

#
# Writers
#

new_table('k', qw(map bf));
stop_at($other, 'INSERT INTO t SELECT gate(i) FROM generate_series(5001, 5100) i', 5050);
renew(qw(map bf));
open_gate(5050);
is(finish($other) . wrong_keys($main), 0, 'a statement inserts before and after a renewal');

# The first row's entry is made and remembered. Then the row loses its conflict, and the renewal leaves it out.
new_table('k', 'map');
$main->query_safe('CREATE INDEX ON t (gate(id)); CREATE UNIQUE INDEX ON t (id)');
stop_at($other, 'INSERT INTO t SELECT 7000, gate(i) / 10 FROM unnest(ARRAY[10, 20]) i ON CONFLICT DO NOTHING', 1, 20);
$main->query_safe('INSERT INTO t VALUES (7001, 1)');
my $killed_on = $main->query_safe('SELECT (ctid::text::point)[0] FROM t WHERE id = 1');
open_gate(1);
wait_at($other, 20);
renew('map');
open_gate(20);
is(finish($other) . $main->query_safe('SELECT k, (ctid::text::point)[0] FROM t WHERE id = 2'), "7000|$killed_on", 'an insert repeats the entry of a killed one');
is(wrong_keys($main), 0, 'and makes it again after a renewal');

# The row is stored before the renewal, and indexed after it.
new_table('gate(k)', qw(map bf));
stop_at($other, 'INSERT INTO t VALUES (5001)', 5001);
renew(qw(map bf));
open_gate(5001);
is(finish($other) . wrong_keys($main, 'gate(k)'), 0, 'a row waits for its entries through a renewal');

# The writer has chosen its page. It gets no further until that belongs to another layer.
for my $method (qw(map bf))
{
	new_table('k', $method);
	my $pages = "generate_series(1, " . $main->query_safe("SELECT pages FROM runs('t_$method')") . ') page';

	$holder->query_safe("BEGIN; SELECT lock_page('t_$method', page) FROM $pages");
	start($other, 'INSERT INTO t VALUES (5001)');
	wait_for_event($main, $other, 'BufferContent');
	kill 'STOP', $other->{pid} or die $!;
	$holder->query_safe('ROLLBACK');
	eval { renew($method) for 1 .. 2; 1 } or diag($@);
	kill 'CONT', $other->{pid} or die $!;
	is($main->query_safe("SELECT first_page, stamp > 2 FROM runs('t_$method') ORDER BY stamp LIMIT 1"), '1|t', "$method: a sleeping writer's page is used again");
	is(finish($other) . wrong_keys($main), 0, "$method: and no row is lost when it wakes");
}

# The same with entries in the writer's queue. The row is chosen to have some there when it reaches the last page.
{
	my $contents = q{CHECKPOINT; SELECT md5(pg_read_binary_file(pg_relation_filepath('t_map')))};

	new_table('k, (ARRAY[id, id + 1, id + 2, id + 3, id + 4, id + 5, id + 6, id + 7, -k])', 'map');
	$holder->query_safe(q{BEGIN; SELECT lock_page('t_map', pages) FROM runs('t_map')});
	start($other, 'INSERT INTO t VALUES (6001, 6001)');
	wait_for_event($main, $other, 'BufferContent');
	kill 'STOP', $other->{pid} or die $!;
	$holder->query_safe('ROLLBACK');

	# In a layer of the same size, those pages would have the entries already.
	my $before = eval {
		$main->query_safe('INSERT INTO t SELECT generate_series(10001, 20000)');
		renew('map') for 1 .. 2;
		$main->query_safe($contents);
	} or diag($@);
	kill 'CONT', $other->{pid} or die $!;
	is(finish($other) . wrong_keys($main), 0, 'no row is lost with entries in the queue');
	is($main->query_safe($contents), $before, 'and those stay out of pages that another layer has taken');
}

# The key is in the closed layer, for a row that the renewal leaves out. The new row is behind the scan.
for my $method (qw(map bf))
{
	new_table('gate(k)', $method);
	$main->query_safe('DELETE FROM t WHERE k = 7');
	make_due();
	stop_at($vacuum, 'VACUUM VERBOSE t', 2999);
	$main->query_safe('INSERT INTO t VALUES (5001); UPDATE t SET k = 7 WHERE k = 8');
	open_gate(2999);
	is(renewed(finish($vacuum)) . ' ' . wrong_keys($main, 'gate(k)'), "t_$method 0", "$method: a deleted key comes back during a renewal");
}

#
# Rows that are neither alive nor dead
#

new_table('k', qw(map bf));
$main->query_safe(q{BEGIN; INSERT INTO t VALUES (6001); UPDATE t SET k = 6002 WHERE k = 1; DELETE FROM t WHERE k = 2; PREPARE TRANSACTION 'kept';
	BEGIN; UPDATE t SET k = 6003 WHERE k = 3; DELETE FROM t WHERE k = 4; PREPARE TRANSACTION 'undone'});
$other->query_safe('BEGIN; INSERT INTO t VALUES (6004); SAVEPOINT s; DELETE FROM t WHERE k = 5');
renew(qw(map bf));
$other->query_safe('ROLLBACK TO s; COMMIT');
$main->query_safe(q{COMMIT PREPARED 'kept'; ROLLBACK PREPARED 'undone'});
is(wrong_keys($main), 0, 'rows of open and prepared transactions are kept');

$other->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT');
$main->query_safe('DELETE FROM t WHERE k % 10 = 1; UPDATE t SET k = k + 10000 WHERE k % 10 = 2');
renew(qw(map bf));
is(wrong_keys($other), 0, 'so are those that only an old snapshot sees');
$other->query_safe('COMMIT');

# Before PostgreSQL 16, an update of a bloommap's key is never HOT.
if ($has_hot_keys)
{
	new_table('k', 'map');
	$main->query_safe('UPDATE t SET k = k + 10000 WHERE k % 20 = 1');
	$other->query_safe('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT');
	is($main->query_safe(q{BEGIN; UPDATE t SET k = k + 10000 WHERE k % 20 = 1;
		SELECT pg_stat_get_xact_tuples_hot_updated('t'::regclass) >= 150; COMMIT}), 't', 'updates of the key are HOT');
	is(renewed(finish($vacuum, 'VACUUM VERBOSE t')), 't_map', 'they leave no dead item, and still call for a renewal');
	is(wrong_keys($other) . wrong_keys($main), '00', 'which keeps each version of a HOT chain');
	$other->query_safe('COMMIT');
}

#
# Rows that die during the scan
#

# The insert fails after its row is stored.
new_table('gate(6000 / k)', 'map');
make_due();
stop_at($vacuum, 'VACUUM VERBOSE t', 6000);
like(finish($main, 'UPDATE t SET k = 0 WHERE k = 2999'), qr/division by zero/, 'a dead row has a value that the index expression refuses');
open_gate(6000);
is(renewed(finish($vacuum)), 't_map', 'and the renewal does not evaluate it');

# The scan has judged the row, and has yet to read its TOAST data.
for my $alive (0, 1)
{
	new_table('(gate(k) || body)', 'map');
	my $toast = $main->query_safe(q{SELECT reltoastrelid::regclass FROM pg_class WHERE oid = 't'::regclass});

	$other->query_safe("BEGIN; INSERT INTO t VALUES (5001, 0, repeat('x', 9000))" . ($alive ? '; COMMIT' : ''));
	make_due();
	stop_at($vacuum, 'VACUUM VERBOSE t', 5001);
	$other->query_safe($alive ? 'DELETE FROM t WHERE k = 5001' : 'ROLLBACK');
	$main->query_safe("VACUUM $toast");
	is($main->query_safe("SELECT pg_relation_size('$toast') > 0"), $alive ? 't' : 'f',
		$alive ? 'a renewal\'s snapshot keeps the TOAST data of a row that it found alive' : 'the TOAST data of an aborted insert goes');
	open_gate(5001);
	is(renewed(finish($vacuum)), 't_map', 'and the renewal succeeds');
}

#
# Readers
#

# Each key is looked up when it is fetched, with the directory of the first look-up.
for my $method (qw(map bf))
{
	new_table('k', $method);
	$main->query_safe('CREATE INDEX ON t (k); ANALYZE t') if $method eq 'bf';
	my $lookups = 'SELECT (SELECT count(*) FROM t WHERE k = i) FROM generate_series(-3000, 3000) i WHERE i % 10 = 1 OR i < 0 AND i % 2 = 0';

	like($main->query_safe("EXPLAIN $lookups"), qr/t_$method/, "$method: a cursor uses the index");
	$other->query_safe("BEGIN; DECLARE c CURSOR FOR $lookups; MOVE 2 IN c");

	# The first layer's pages go to a layer of another size, in which each key has another page.
	$main->query_safe('INSERT INTO t SELECT generate_series(10001, 40000)');
	renew($method) for 1 .. 2;
	is($main->query_safe("SELECT count(*) FROM runs('t_$method') WHERE first_page = 1 AND stamp > 2"), 1, "$method: its layer's pages are used again");
	is(scalar(grep { $_ } split /\n/, $other->query_safe('FETCH ALL FROM c; COMMIT')), 300, "$method: and it misses no row");
}

#
# Other commands
#

new_table('gate(k)', qw(map bf));
$main->query_safe('CREATE INDEX ON t (k); CREATE INDEX ON t (id)');
make_due();
my $messages = finish($vacuum, 'SET min_parallel_index_scan_size = 0; VACUUM (VERBOSE, PARALLEL 2) t');
like($messages, qr/launched [12] parallel vacuum worker/, 'VACUUM has workers');
is(renewed($messages) . ' ' . wrong_keys($main, 'gate(k)'), 't_bf t_map 0', 'and renews both indexes');

# A concurrent build calls ambulkdelete. One that fails there leaves an index that takes entries, but lacks some.
for my $method (qw(map bf))
{
	new_table('k');
	stop_at($other, "CREATE INDEX CONCURRENTLY t_$method ON t USING " . sprintf($definitions{$method}, 'gate(k)'), 1, 5001);
	$main->query_safe('INSERT INTO t SELECT generate_series(5001, 5100)');
	open_gate(1);
	wait_at($other, 5001);
	$main->query_safe("SELECT pg_cancel_backend($other->{pid})");
	like(finish($other), qr/canceling statement/, "$method: a concurrent build is cancelled while it validates");
	open_gate(5001);
	make_due();
	is(renewed(finish($vacuum, 'VACUUM VERBOSE t')), '', "$method: VACUUM leaves that index alone");
	$main->query_safe("REINDEX INDEX CONCURRENTLY t_$method");
	is($main->query_safe("SELECT state, stamp FROM runs('t_$method') LIMIT 1") . ' ' . wrong_keys($main, 'gate(k)'), 'open|2 0',
		"$method: a concurrent build that succeeds has every row, without a renewal");
}

#
# Older libraries. They refuse any metapage but that of version 1, and read it once for a statement.
#

$main->query_safe(q{SET client_min_messages = warning; DROP EXTENSION bloomfilter CASCADE; CREATE EXTENSION bloomfilter VERSION '1.1'});
new_table('k', qw(map bf));
my $old_versions = q{SELECT runs_as_json('t_map') IS NULL, runs_as_json('t_bf') IS NULL};
make_due();
is(renewed(finish($vacuum, 'VACUUM VERBOSE t')) . $main->query_safe($old_versions), 't|t', 'before the update, VACUUM keeps version 1');

stop_at($other, 'INSERT INTO t SELECT gate(i) FROM generate_series(5001, 5100) i', 5050);
$main->query_safe('ALTER EXTENSION bloomfilter UPDATE');
is(renewed(finish($vacuum, 'VACUUM VERBOSE t')), '', 'after it, nothing is renewed while a statement from before is writing');
is($main->query_safe("$old_versions, states('t_map'), states('t_bf')"), 'f|f|open|open', 'but the version changes');
open_gate(5050);
finish($other);

stop_at($other, 'INSERT INTO t SELECT gate(i) FROM generate_series(6001, 6100) i', 6050);
is(renewed(finish($vacuum, 'VACUUM VERBOSE t')), 't_bf t_map', 'a later statement is not waited for');
open_gate(6050);
is(finish($other) . wrong_keys($main), 0, 'and no row is lost');

$_->quit for $main, $holder, $vacuum, $other;
done_testing();
