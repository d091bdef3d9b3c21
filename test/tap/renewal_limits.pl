# A renewal on a full disk, and on a table of several segments.
use strict;
use warnings;

use BloomTest;
use MapTest;
use PostgreSQL::Test::Utils;
use RenewalTest;
use Test::More;

use IPC::Run;

my $server = new_renewal_server('renewal_limits', 'shared_buffers = 128MB');
my ($main, $vacuum) = map { connect_to($server) } 1 .. 2;

# At this rate a layer takes several steps to prepare.
$main->query_safe(q{
	CREATE TABLE t AS SELECT generate_series(1, 150000) AS k;
	CREATE INDEX t_map ON t USING bloommap (k) WITH (fpr = 1e-9);
	CREATE INDEX t_bf ON t USING bloomfilter (k) WITH (fpr = 1e-9)});
my $some_rows = q{SELECT wrong_keys('t', 'k', 'k % 37 = 0 OR k > 150000')};
my $last_key = 150000;

sub check_failure
{
	my ($cause, $settings, $expected) = @_;
	my $frozen_before = $main->query_safe(q{SELECT relfrozenxid FROM pg_class WHERE oid = 't'::regclass});

	$main->query_safe('DELETE FROM t WHERE k % 100 = ' . $last_key / 1000 % 100);
	like(renewed(finish($vacuum, "$settings; VACUUM (FREEZE, VERBOSE) t; RESET ALL")),
		qr/^(WARNING: +could not renew index "t_(map|bf)": [^:]*$expected.*){2}/, "$cause: each renewal ends in a warning");
	is($main->query_safe("SELECT age(relfrozenxid) < age('$frozen_before'::xid) FROM pg_class WHERE oid = 't'::regclass"), 't', "$cause: the table is frozen");
	$main->query_safe('INSERT INTO t SELECT generate_series(' . ($last_key + 1) . ', ' . ($last_key += 1000) . ')');
	is($main->query_safe($some_rows), 0, "$cause: no row is lost, old or new");
	return;
}

SKIP:
{
	skip 'no prlimit', 3 unless run_log([ 'sh', '-c', 'command -v prlimit' ]);

	# The limit ends within a page. It would also hit WAL and the table, if this process wrote those out.
	my $limit = $main->query_safe(q{SELECT least(pg_relation_size('t_map'), pg_relation_size('t_bf')) + 300000});
	$main->query_safe('VACUUM t; SELECT pg_switch_wal()');
	system_or_bail('prlimit', "--pid=$vacuum->{pid}", "--fsize=$limit");
	check_failure('no room for the index', 'SET synchronous_commit = off', 'could not extend file');
	$vacuum->quit;
	$vacuum = connect_to($server);
}
check_failure('no room for temporary files', q{SET maintenance_work_mem = '1MB'; SET temp_file_limit = '100kB'}, 'temporary file size');

$_->quit for $main, $vacuum;
crash($server);
($main, $vacuum) = map { connect_to($server) } 1 .. 2;
is($main->query_safe($some_rows), 0, 'nor after a crash');
is(renewed(finish($vacuum, q{SET maintenance_work_mem = '1MB'; VACUUM VERBOSE t})), 't_bf t_map', 'with room, both indexes are renewed');
is($main->query_safe("$some_rows, states('t_map') !~ 'closed', states('t_bf') !~ 'closed'"), '0|t|t', 'and have every row');

# Rows at the start of a first segment, at its end, and in a second one.
$main->query_safe(q{
	CREATE TABLE long (k bigint, tags int[]) WITH (fillfactor = 20, vacuum_truncate = off);
	CREATE INDEX long_map ON long USING bloommap (k, tags, gate(k));
	INSERT INTO long SELECT i, ARRAY(SELECT generate_series(i * 100, i * 100 + 99)) FROM generate_series(1, 400) i});
stretch_table(relation_path($server, 'long'), $SEGMENT - 10);
query($server, 'INSERT INTO long SELECT generate_series(1001, 3000)');
my $last_row = $main->query_safe("SELECT max(k) FROM long WHERE ctid < '($SEGMENT,0)'");

# Rows move between the segments while each is being renewed.
$main->query_safe("DELETE FROM long WHERE k % 10 = 5 AND k <> $last_row; SELECT pg_advisory_lock($last_row), pg_advisory_lock(3000)");
start($vacuum, "SET test.gates = '$last_row,3000'; VACUUM (VERBOSE, INDEX_CLEANUP on) long");
for my $segment (0, 1)
{
	wait_until($main, "EXISTS (SELECT FROM runs('long_map') WHERE state = 'closed' AND segment = $segment)");
	wait_for_event($main, $vacuum, 'advisory');
	$main->query_safe("UPDATE long SET k = k + 10000 WHERE k % 4 = $segment + 1; SELECT pg_advisory_unlock(" . ($segment ? 3000 : $last_row) . ')');
}
is(renewed(finish($vacuum)) . ' ' . $main->query_safe(q{SELECT wrong_keys('long')}), 'long_map 0', 'two segments are renewed beside a writer');

# A seeded writer changes keys in the second segment. Its new rows go to the room in the first.
my $script = PostgreSQL::Test::Utils::tempdir . '/writer';
append_to_file($script, q{\set old random(1001, 3000)
	\set new random(1001, 3000)
	UPDATE long SET k = :new WHERE k = :old;
	INSERT INTO long VALUES (-nextval('turns'));});
$main->query_safe('CREATE SEQUENCE turns');
my $writer = IPC::Run::start([ 'pgbench', '--no-vacuum', '--time=900', '--rate=500', '--random-seed=1', "--file=$script", $server->connstr('postgres') ],
	'>&', \my $messages);
for my $round (1 .. 3)
{
	wait_until($main, 'last_value > ' . $main->query_safe('SELECT last_value + 150 FROM turns') . ' FROM turns');
	is(renewed(finish($vacuum, 'RESET test.gates; VACUUM (VERBOSE, INDEX_CLEANUP on) long')) . ' ' . $main->query_safe(q{SELECT wrong_keys('long')}),
		'long_map 0', "round $round: no row of either segment is lost");
}
$writer->kill_kill;

$_->quit for $main, $vacuum;
done_testing();
