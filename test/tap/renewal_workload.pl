# Both indexes against a sequential scan, under writers and constant renewal: on the primary, and on a
# standby without and with hot_standby_feedback. Then an immediate stop, and a promotion.
# On every version.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use RenewalTest;
use Test::More;

use IPC::Run;

my $ROUNDS = 6;    # of each phase: the least number of renewals of each index, and comparisons of each table

# Replay waits for a query that is in its way, so any error is a fault.
my $primary = new_renewal_server('churn', 'max_standby_streaming_delay = -1', 'wal_receiver_status_interval = 1', 'max_wal_size = 2GB');
my $standby = new_standby($primary);
my $main = connect_to($primary);

my $columns = 'id int PRIMARY KEY, k bigint, note int DEFAULT 0';
my $options = 'WITH (fillfactor = 30, vacuum_truncate = off, toast.vacuum_truncate = off)';
my %tables = (
	plain => { create => "TABLE plain ($columns) $options" },
	hot => { create => "TABLE hot ($columns) $options", methods => ['map'] },
	computed => { create => "TABLE computed ($columns) $options", key => 'md5(k::text)', condition => 'k % 3 > 0' },
	toasted => {
		create => "TABLE toasted ($columns, body text GENERATED ALWAYS AS (repeat(md5(k::text), 70)) STORED, pad name[] DEFAULT '{a,b,c,d,e,f}') $options;
				   ALTER TABLE toasted ALTER body SET STORAGE external",
		key => 'body', rows => 200 },
	parted => {
		create => "TABLE parted ($columns) PARTITION BY HASH (id);"
		  . join(';', map { "CREATE TABLE part$_ PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER $_) $options" } 0, 1) },
	fleeting => { create => "UNLOGGED TABLE fleeting ($columns) $options" });

for my $name (sort keys %tables)
{
	my $table = $tables{$name} = { key => 'k', condition => 'true', rows => 800, methods => [qw(map bf)], %{ $tables{$name} } };

	$main->query_safe("CREATE $table->{create}; INSERT INTO $name (id, k) SELECT i, i FROM generate_series(1, $table->{rows}) i;
		CREATE INDEX ${name}_map ON $name USING bloommap (($table->{key})) WHERE $table->{condition}");
	$main->query_safe("CREATE INDEX ${name}_bf ON $name USING bloomfilter (($table->{key}))") if @{ $table->{methods} } > 1;
	$table->{compare} = "'$name', '$table->{key}', '$table->{condition}'";
}
$main->query_safe(q{
	CREATE FUNCTION compare(relation regclass, key text, condition text, pause float8) RETURNS void LANGUAGE plpgsql AS $$
	BEGIN
		ASSERT wrong_keys(relation, key, condition, pause) = 0, 'an index of ' || relation || ' has lost a row';
		RAISE LOG 'compared %', relation;
	END $$;
	CREATE FUNCTION slowly(k bigint) RETURNS bigint LANGUAGE sql AS 'SELECT k FROM pg_sleep(0.005)';
	CREATE VIEW ours AS
	SELECT c.oid::regclass AS index FROM pg_class c JOIN pg_am a ON a.oid = relam WHERE amname ~ '^bloom' AND relkind = 'i';
	CREATE TABLE runs_seen (index regclass, stamp bigint, pages int, PRIMARY KEY (index, stamp))});
my @indexes = split /\n/, $main->query_safe('TABLE ours');

# A client changes only its own rows, so none deadlock. Keys are few enough to come back after a delete.
my $directory = PostgreSQL::Test::Utils::tempdir;
my (@writers, @readers, @standby_readers);

sub script
{
	my ($table, $name, $weight, $sql) = @_;
	my $path = "$directory/${table}_$name";

	append_to_file($path, "\\set id random(1, $tables{$table}{rows})\n\\set k random(1, 3000)\n$sql\n");
	return "--file=$path\@$weight";
}

for my $t (sort keys %tables)
{
	my $own = 'id BETWEEN :id AND :id + 80 AND id % 4 = :client_id';
	my $insert = "INSERT INTO $t (id, k) SELECT i, :k + i FROM generate_series(:id, least(:id + 80, $tables{$t}{rows})) i
		WHERE i % 4 = :client_id ON CONFLICT DO NOTHING;";
	my $change = "UPDATE $t SET k = :k + id % 7 WHERE $own;";
	my $delete = "DELETE FROM $t WHERE $own AND id % 3 = :k % 3;";
	my $compare = "SELECT compare($tables{$t}{compare}";

	push @writers, script($t, 'insert', 10, $insert), script($t, 'change', 20, $change), script($t, 'delete', 10, $delete),
	  script($t, 'note', 10, "UPDATE $t SET note = note + 1 WHERE $own;"),
	  script($t, 'long', 2, "UPDATE $t SET k = slowly(:k + id) WHERE $own;"),
	  script($t, 'open', 2, "BEGIN;\n$delete\n$insert\nSAVEPOINT s;\n$change\n\\sleep 50 ms\nROLLBACK TO s;\nCOMMIT;"),
	  script($t, 'rollback', 2, "BEGIN;\n$change\n$delete\n\\sleep 20 ms\nROLLBACK;"),
	  script($t, 'prepared', 2, "BEGIN;\n$insert\n$change\nPREPARE TRANSACTION 'client :client_id';\n\\sleep 50 ms\nCOMMIT PREPARED 'client :client_id';");
	my @scripts = (script($t, 'read', 5, "$compare, 0);"), script($t, 'cursor', 1, "$compare, 0.3);"));
	push @readers, @scripts;
	push @standby_readers, @scripts if $t ne 'fleeting';
}

sub start_clients
{
	my ($server, $clients, $seed, @scripts) = @_;
	my $messages = '';

	return IPC::Run::start(
		[ 'pgbench', '--no-vacuum', "--client=$clients", '--time=900', "--random-seed=$seed", @scripts, $server->connstr('postgres') ], '>&', \$messages);
}

sub errors
{
	return join '', grep { /ERROR|PANIC|WARNING/ } map { split /^/, slurp_file($_->logfile) } $primary, $standby;
}

sub least_comparisons
{
	my ($server, $offset) = @_;
	my $log = slurp_file($server->logfile, $offset);
	my @counts = map { scalar(() = $log =~ /compared $_\n/g) } grep { $server == $primary || $_ ne 'fleeting' } keys %tables;

	return (sort { $a <=> $b } @counts)[0];
}

sub vacuum_until_tested
{
	my ($phase) = @_;
	my @offsets = map { -s $_->logfile } $primary, $standby;
	my %renewals = map { $_ => 0 } @indexes;
	my $deadline = time + $PostgreSQL::Test::Utils::timeout_default;
	my $tested;

	until ($tested || errors() || time > $deadline)
	{
		$renewals{$_}++ for split ' ', renewed(finish($main, 'VACUUM VERBOSE ' . join ',', sort keys %tables));
		$main->query_safe('INSERT INTO runs_seen SELECT index, stamp, pages FROM ours, runs(index) ON CONFLICT DO NOTHING');
		$tested = !grep { $_ < $ROUNDS } @renewals{@indexes}, least_comparisons($primary, $offsets[0]), least_comparisons($standby, $offsets[1]);
	}
	is(errors(), '', "$phase: no client got a wrong answer or an error");
	ok($tested, "$phase: each index was renewed, and each table compared, $ROUNDS times or more") or diag explain \%renewals;
	return;
}

$primary->wait_for_catchup($standby);
my @clients = (start_clients($primary, 4, 1, @writers), start_clients($primary, 2, 2, @readers), start_clients($standby, 2, 3, @standby_readers));

vacuum_until_tested('without feedback');
$standby->append_conf('postgresql.conf', 'hot_standby_feedback = on');
$standby->reload;

# The first feedback moves the primary's horizon back, to rows whose TOAST data is gone. A renewal would warn of those.
my $switched_at = $main->query_safe('SELECT pg_current_xact_id()::xid');
wait_until($main, "age(backend_xmin) < age('$switched_at'::xid) FROM pg_stat_replication");
vacuum_until_tested('with feedback');

is($main->query_safe(q{SELECT index FROM runs_seen GROUP BY index
	HAVING sum(pages) <= pg_relation_size(index) / current_setting('block_size')::int}), '', 'each index has used pages again');
$main->quit;

sub check_all
{
	my ($server, $when) = @_;

	is(query($server, "SELECT wrong_keys($tables{$_}{compare})"), 0, "$when: $_ has its rows") for grep { $_ ne 'fleeting' } sort keys %tables;
	return;
}

$primary->stop('immediate');
$_->kill_kill for @clients;
$primary->start;
query($primary, "COMMIT PREPARED '$_'") for split /\n/, query($primary, 'SELECT gid FROM pg_prepared_xacts');
check_all($primary, 'after a crash');
is(query($primary, q{INSERT INTO fleeting SELECT i, i FROM generate_series(1, 800, 2) i;
	BEGIN; INSERT INTO fleeting SELECT i, i FROM generate_series(2, 800, 2) i; ROLLBACK; VACUUM fleeting;
	SELECT wrong_keys('fleeting'), count(*) < 20 FROM generate_series(2, 800, 2) i WHERE bf_index_contains('fleeting_bf', i)}),
	'0|t', 'an unlogged table starts anew, and is renewed');
$primary->wait_for_catchup($standby);
$primary->stop;
$standby->promote;
query($standby, "UPDATE $_ SET k = k + 5000 WHERE id % 2 = 0; VACUUM $_") for sort keys %tables;
check_all($standby, 'after a promotion');

done_testing();
