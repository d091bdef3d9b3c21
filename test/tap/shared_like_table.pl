# A shared filter answers and waits as a table of keys with ON CONFLICT DO NOTHING does.
#
# Each client has two connections, one in the schema of the filter and one in that of the table. A
# seeded series of statements goes to both. After each, they must have the same output, or be
# waiting for the same client. SEED=n in the environment gives another series.
# On the newest version too.
use strict;
use warnings;

use BloomTest;
use IO::Select;
use IPC::Open3;
use List::Util qw(sum0);
use PostgreSQL::Test::Utils;
use Test::More;

my @SCHEMAS = qw(by_filter by_table);
my ($CLIENTS, $ROUNDS, $STEPS) = (4, 3, 700);
srand($ENV{SEED} // 1);

my $server = new_server('like_table', 'jit = off', 'max_prepared_transactions = 10', 'max_wal_senders = 0');
query($server, q{
	CREATE SCHEMA by_filter;
	SET search_path = by_filter, public;
	SELECT bf_create_shared('seen', 'int', 1, 1e-9);
	CREATE FUNCTION add(key int) RETURNS bool LANGUAGE sql AS $$ SELECT bf_shared_add('seen', key) $$;
	CREATE FUNCTION add_many(keys int[]) RETURNS bool[] LANGUAGE sql AS $$ SELECT bf_shared_add_many('seen', keys) $$;
	CREATE FUNCTION has(key int) RETURNS bool LANGUAGE sql AS $$ SELECT bf_shared_contains('seen', key) $$;
	CREATE FUNCTION has_many(keys int[]) RETURNS bool[] LANGUAGE sql AS $$ SELECT bf_shared_contains_many('seen', keys) $$;
	CREATE FUNCTION copy_has(keys int[]) RETURNS bool[] LANGUAGE sql AS $$
		WITH copy AS MATERIALIZED (SELECT bf_shared_snapshot('seen') AS f) SELECT ARRAY(SELECT f @> unnest(keys) FROM copy) $$;

	CREATE SCHEMA by_table;
	SET search_path = by_table, public;
	CREATE TABLE seen (k int PRIMARY KEY) WITH (vacuum_truncate = off);
	CREATE FUNCTION add(key int) RETURNS bool LANGUAGE plpgsql AS $$
		BEGIN INSERT INTO seen VALUES (key) ON CONFLICT DO NOTHING; RETURN FOUND; END $$;
	CREATE FUNCTION add_many(keys int[]) RETURNS bool[] LANGUAGE sql AS $$ SELECT ARRAY(SELECT add(unnest(keys))) $$;
	CREATE FUNCTION has(key int) RETURNS bool LANGUAGE sql AS $$ SELECT EXISTS (SELECT FROM seen WHERE k = key) $$;
	CREATE FUNCTION has_many(keys int[]) RETURNS bool[] LANGUAGE sql AS $$ SELECT ARRAY(SELECT has(unnest(keys))) $$;
	CREATE FUNCTION copy_has(keys int[]) RETURNS bool[] LANGUAGE sql AS $$ SELECT has_many(keys) $$;

	RESET search_path;
	CREATE TABLE fails_at_commit (pid int UNIQUE DEFERRABLE INITIALLY DEFERRED);
	CREATE FUNCTION add_and_undo(key int, OUT answer bool) LANGUAGE plpgsql AS $$
		BEGIN answer := add(key); RAISE division_by_zero; EXCEPTION WHEN division_by_zero THEN END $$;
	CREATE FUNCTION series(first int, last int) RETURNS int[] LANGUAGE sql AS 'SELECT ARRAY(SELECT generate_series(first, last))';
	CREATE FUNCTION brief(answers bool[]) RETURNS text LANGUAGE sql AS $$
		SELECT CASE WHEN cardinality(answers) < 30 THEN answers::text ELSE md5(answers::text) END $$;
});

my (@clients, $monitor, @history, %prepared, %happened);
my $newest_key = 20;

# A psql whose statements can be left waiting, which those of BackgroundPsql cannot.
sub connection
{
	my ($name, $schema) = @_;
	local $ENV{PGAPPNAME} = $name;
	local $ENV{PGOPTIONS} = "-c search_path=$schema,public";
	my $pid = open3(my $in, my $out, undef, 'psql', '-XAtq', '-v', 'VERBOSITY=sqlstate', '-v', "schema=$schema", $server->connstr('postgres'));
	return { name => $name, pid => $pid, in => $in, out => $out };
}

sub start_statement
{
	my ($connection, $sql) = @_;
	$connection->{output} = '';
	syswrite $connection->{in}, "$sql;\n\\echo <end>\n";
	return;
}

sub has_ended
{
	my ($connection, $patience) = @_;
	until ($connection->{output} =~ /<end>\n/)
	{
		IO::Select->new($connection->{out})->can_read($patience) or return 0;
		sysread $connection->{out}, $connection->{output}, 65536, length $connection->{output}
			or die "$connection->{name} has gone: $connection->{output}";
	}
	return 1;
}

sub ask_monitor
{
	my ($sql) = @_;
	push @history, "monitor: $sql" unless $sql =~ /pg_blocking_pids/;
	start_statement($monitor, $sql);
	has_ended($monitor, $PostgreSQL::Test::Utils::timeout_default) && $monitor->{output} !~ /ERROR/ or die "$sql: $monitor->{output}";
	return $monitor->{output} =~ s/\n?<end>\n//r;
}

# The statement's output, or whom it waits for. A prepared transaction has no process.
sub outcome
{
	my ($connection, $patience) = @_;
	my $deadline = time + $PostgreSQL::Test::Utils::timeout_default;
	until (has_ended($connection, $patience))
	{
		my $blocker = ask_monitor(qq{
			SELECT coalesce((SELECT right(application_name, 1) FROM pg_stat_get_activity(blocker) WHERE blocker > 0), 'prepared')
			FROM pg_stat_get_activity(NULL), unnest(pg_blocking_pids(pid)) blocker
			WHERE application_name = '$connection->{name}' AND wait_event = 'transactionid'});
		return "waits for $blocker" if $blocker ne '';
		die "$connection->{name} neither ends nor waits for a transaction" if time > $deadline;
		$patience = 0.002;
	}
	return $connection->{output} =~ s/\n?<end>\n//r =~ s/psql:\S+ //gr;
}

# Lets a client's statement end or start waiting, in both schemas, and compares.
sub settle
{
	my ($client) = @_;
	my ($ours, $theirs) = map { outcome($_, $client->{waits} ? 0 : 0.002) } @{ $client->{connections} };
	if ($ours ne $theirs)
	{
		diag(join "\n", @history > 60 ? @history[ -60 .. -1 ] : @history);
		die "client $client->{number} got \"$ours\" from the filter and \"$theirs\" from the table";
	}
	my $waits = $ours =~ /^waits/;
	$happened{ $waits ? $ours =~ s/\d/a client/r : "$ours after a wait" }++ if $waits xor $client->{waits};
	push @history, "  $client->{number} -> $ours" unless $waits && $client->{waits};
	$client->{waits} = $waits;
	$client->{failed} ||= $client->{open} && $ours =~ /ERROR/;
	$client->{keys} = {} unless $waits || $client->{open};
	return;
}

sub run_statement
{
	my ($client, $sql) = @_;
	push @history, "$client->{number}: $sql";
	start_statement($_, $sql) for @{ $client->{connections} };
	settle($client);

	# Clients wait only for those who began to wait later, so the latest settles first.
	$client->{since} = @history;
	settle($_) for sort { $b->{since} <=> $a->{since} } grep { $_->{waits} && $_ != $client } @clients;
	return;
}

# A recent key for the client to add, or now and then an old one. It is never a key of a client who
# waits: two waiters for one key would race, and waiting for a waiter could deadlock.
sub key_to_add
{
	my ($client) = @_;
	my @held = sort { $a <=> $b } map { keys %$_ } values(%prepared), map { $_->{keys} } grep { $_ != $client } @clients;
	my $key = @held && rand() < 0.3 ? $held[ rand @held ] : rand() < 0.2 ? 1 + int rand $newest_key : $newest_key - int rand 8;

	$key = ++$newest_key if rand() < 0.3 || grep { $_->{waits} && $_->{keys}{$key} } @clients;
	$client->{keys}{$key} = 1;
	return $key;
}

# Fresh keys, a repeated one, and a single key that others may have. With more of those, the order in
# which a batch takes its keys would show.
sub batch_to_add
{
	my ($client) = @_;
	my $key = key_to_add($client);
	my $first = $newest_key + 1;

	$newest_key += rand() < 0.8 ? 3 : int rand 900;
	$client->{keys}{$_} = 1 for $first .. $newest_key;
	return "series($first, $newest_key) || ARRAY[$key, $key]";
}

sub keys_to_ask
{
	return sprintf 'series(%d, %d) || ARRAY[%s]', $newest_key - 15, $newest_key + 1, join ',', map { int rand $newest_key } 1 .. 8;
}

sub end_transaction
{
	my ($client, $sql) = @_;
	@$client{qw(open failed savepoints)} = (0, 0, 0);
	return $sql;
}

sub prepare_transaction
{
	my ($client) = @_;
	my $name = @history;
	$prepared{$name} = $client->{keys};
	return end_transaction($client, "\\set name :schema $name\nPREPARE TRANSACTION :'name'");
}

sub finish_prepared
{
	my ($name) = sort { $a <=> $b } keys %prepared;
	delete $prepared{$name};
	return "\\set name :schema $name\n" . (rand() < 0.5 ? 'COMMIT' : 'ROLLBACK') . " PREPARED :'name'";
}

# Takes pairs of a weight and a function, and calls one of the functions.
sub pick
{
	my @choices = @_;
	my $point = rand sum0 map { $_->[0] || 0 } @choices;
	for (@choices)
	{
		return $_->[1]->() if ($point -= $_->[0] || 0) < 0;
	}
	die 'no choice';
}

sub next_statement
{
	my ($client) = @_;
	my ($open, $savepoints) = @$client{qw(open savepoints)};
	my $undo = sub { $client->{failed} = 0; 'ROLLBACK TO s' };

	return $savepoints ? $undo->() : end_transaction($client, 'ROLLBACK') if $client->{failed};
	return pick(
		[ 20, sub { sprintf 'SELECT add(%d)', key_to_add($client) } ],
		[ 10, sub { sprintf 'SELECT brief(add_many(%s))', batch_to_add($client) } ],
		[ 3, sub { sprintf 'SELECT add_and_undo(%d)', key_to_add($client) } ],
		[ 2, sub { sprintf 'SELECT 1 / (add_many(%s) IS NULL)::int', batch_to_add($client) } ],
		[ 4, sub { sprintf 'SELECT has(%d)', $newest_key - int rand 6 } ],
		[ 6, sub { sprintf 'SELECT has_many(%s)', keys_to_ask() } ],
		[ 2, sub { sprintf 'SELECT copy_has(%s)', keys_to_ask() } ],
		[ !$open && 50, sub { $client->{open} = 1; 'BEGIN' } ],
		[ !$open && %prepared && 25, \&finish_prepared ],
		[ $open && 6, sub { $client->{savepoints}++; 'SAVEPOINT s' } ],
		[ $savepoints && 5, $undo ],
		[ $savepoints && 4, sub { $client->{savepoints}--; 'RELEASE s' } ],
		[ $open && 7, sub { end_transaction($client, 'COMMIT') } ],
		[ $open && 4, sub { end_transaction($client, 'ROLLBACK') } ],
		[ $open && 1, sub { end_transaction($client, 'INSERT INTO fails_at_commit SELECT pg_backend_pid() FROM generate_series(1, 2); COMMIT') } ],
		[ $open && keys %prepared < 3 && 3, sub { prepare_transaction($client) } ]);
}

sub connect_all
{
	$monitor = connection('monitor', 'public');
	@clients = map {
		my $number = $_;
		{ number => $number, keys => {}, connections => [ map { connection("$_$number", $_) } @SCHEMAS ] }
	} 1 .. $CLIENTS;
	return;
}

sub disconnect_all
{
	for ($monitor, map { @{ $_->{connections} } } @clients)
	{
		close $_->{in};
		waitpid $_->{pid}, 0;
	}
	return;
}

sub compare_all_keys
{
	my ($when) = @_;
	my @keys = map { query($server, "SET search_path = $_, public; SELECT k FROM generate_series(0, $newest_key + 100) k WHERE has(k)") } @SCHEMAS;
	ok($keys[0] eq $keys[1], "the filter has the table's keys $when");
	return;
}

for my $round (1 .. $ROUNDS)
{
	connect_all();
	for (1 .. $STEPS)
	{
		# The last client who does not wait only ends transactions, or all could be left waiting.
		my @free = grep { !$_->{waits} } @clients;
		my $client = $free[ rand @free ];

		run_statement($client, @free > 1 ? next_statement($client)
					  : $client->{open} ? end_transaction($client, 'COMMIT') : finish_prepared());
		ask_monitor('VACUUM ' . (rand() < 0.3 ? 'FREEZE ' : '') . 'by_filter.seen') if rand() < 0.03;
	}
	compare_all_keys("with transactions open, in round $round");
	crash($server);
	disconnect_all();
	compare_all_keys('after a crash');
}

connect_all();
run_statement($clients[0], finish_prepared()) while %prepared;
disconnect_all();
for my $vacuum ('VACUUM', 'VACUUM FULL')
{
	query($server, "$vacuum by_filter.seen");
	compare_all_keys("after $vacuum");
}
is(query($server, q{SELECT keys_added - (SELECT count(*) FROM by_table.seen), layers > 1 FROM bf_shared_info('by_filter.seen')}),
	'0|t', 'it has grown, and counts the keys that were committed');
cmp_ok($happened{$_} // 0, '>=', 3, "it happened: $_") for 'waits for a client', 'waits for prepared', 't after a wait', 'f after a wait';
note(join ', ', map { "$_: $happened{$_}" } grep { length() < 22 } sort keys %happened);

done_testing();
