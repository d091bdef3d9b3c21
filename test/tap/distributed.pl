# Runs the code of docs/distributed.md, and checks what that page says of it.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;

my %sections = slurp_file('docs/distributed.md') =~ /^## (.*?)\n(.*?)(?=^## |\z)/msg;

sub blocks_of
{
	return delete($sections{ +shift }) =~ /^```sql\n(.*?)^```/msg;
}

# A block whose statements end in comments must return what those say.
sub run_block
{
	my ($server, $block) = @_;
	my $output = query($server, $block);
	my @stated = $block =~ /; +-- (.*)$/mg;

	is($output, join("\n", @stated), $block =~ s/ +--.*|\n.*//sr) if @stated;
	return;
}

sub plan_of
{
	my ($server, $statement) = @_;
	return query($server, "EXPLAIN (ANALYZE, VERBOSE, TIMING off) $statement");
}

sub standbys
{
	my ($on_primary, $on_standby) = blocks_of('Reading from standbys');
	my $primary = new_server('primary');
	my $standby = new_standby($primary);

	run_block($primary, "$on_primary ANALYZE");
	$primary->wait_for_catchup($standby);
	run_block($standby, $on_standby);
	my @statements = split /\n/, $on_standby;
	like(plan_of($standby, $statements[1]), qr/Scans Skipped: 1/, 'a standby skips the scan');
	like(plan_of($standby, $statements[2]), qr/Index Scan using accounts_map/, 'and uses the map');
	like(failure($standby, q{SELECT bf_shared_add('seen_urls', 'x')}), qr/read-only|recovery/, 'but cannot add');
	is(query($primary, q{SELECT pg_stat_get_numscans('accounts_bf'::regclass)}), 0, 'its probes are not counted on the primary');

	my $late = q{SELECT bf_index_contains('accounts_bf', 'late'), (SELECT count(*) FROM accounts WHERE email = 'late')};
	query($standby, 'SELECT pg_wal_replay_pause()');
	$standby->poll_query_until('postgres', q{SELECT pg_get_wal_replay_pause_state() = 'paused'}) or die;
	query($primary, q{INSERT INTO accounts VALUES ('late')});
	is(query($standby, $late), 'f|0', 'the filter lags with the rows');
	query($standby, 'SELECT pg_wal_replay_resume()');
	$primary->wait_for_catchup($standby);
	is(query($standby, $late), 't|1', 'and catches up with them');

	$_->stop for $standby, $primary;
	return;
}

sub foreign_shards
{
	my ($stated) = $sections{'Shards over postgres_fdw'} =~ /shards send (\S+) rows/;
	my $server = new_server('front');
	my @shards;

	query($server, q{
		CREATE EXTENSION postgres_fdw;
		CREATE TABLE orders (id int, customer bigint) PARTITION BY RANGE (id);
		CREATE INDEX orders_bf ON orders USING bloomfilter (customer);
		CREATE TABLE flagged AS SELECT generate_series(500, 50000, 500)::bigint AS customer;
	});
	for my $n (1, 2)
	{
		my $shard = new_server("shard_$n");
		my ($host, $port, $first, $end) = ($shard->host, $shard->port, 50000 * ($n - 1), 50000 * $n);

		query($shard, "CREATE TABLE orders_$n AS SELECT i AS id, i / 2 + 1::bigint AS customer FROM generate_series($first, $end - 1) i");
		query($server, qq{
			CREATE SERVER shard_$n FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '$host', port '$port', dbname 'postgres');
			ALTER SERVER shard_$n OPTIONS (ADD extensions 'bloomfilter');
			CREATE USER MAPPING FOR CURRENT_USER SERVER shard_$n;
			CREATE FOREIGN TABLE orders_$n PARTITION OF orders FOR VALUES FROM ($first) TO ($end) SERVER shard_$n;
		});
		push @shards, $shard;
	}
	run_block($server, $_) for blocks_of('Shards over postgres_fdw');

	is(query($server, q{
		ANALYZE orders, flagged;
		SELECT f = (SELECT bf_agg(i, 100000) FROM generate_series(1, 50000) i), (SELECT count(*) FROM flagged_orders) FROM all_customers}),
		't|200', 'the united filter and the flagged orders');
	is(scalar(() = plan_of($server, 'TABLE all_customers') =~ /Remote SQL: SELECT public.bf_agg/g), 2, 'each shard builds its filter');

	my $plan = plan_of($server, 'TABLE flagged_orders');
	my $sent = 0;
	is(scalar(() = $plan =~ /Remote SQL: .* WHERE .*bf_contains/g), 2, 'each shard screens its rows');
	$sent += $_ for $plan =~ /Foreign Scan.*actual rows=(\d+)/g;
	is($sent, $stated =~ tr/,//dr, 'and sends as many as the page says');
	is(query($server, q{SELECT bf_index_contains('orders_bf', 0)}), 't', 'an index here cannot speak for the shards');
	$_->stop for $server, @shards;
	return;
}

sub new_citus_node
{
	my ($name) = @_;
	my $node = PostgreSQL::Test::Cluster->new($name);

	$node->init(extra => [ '--no-locale', '--encoding=UTF8' ]);
	$node->append_conf('postgresql.conf', join "\n", 'shared_preload_libraries = citus',
		'citus.enable_statistics_collection = off', "citus.local_hostname = '" . $node->host . "'");
	$node->start;
	query($node, 'CREATE EXTENSION citus');
	return $node;
}

sub citus
{
	my @blocks = @_;
	my ($coordinator, @workers) = map { new_citus_node($_) } qw(coordinator worker_1 worker_2);
	my $on_workers = sub { join "\n", plan_of($coordinator, shift) =~ /^ *Query: (.*)/mg };

	query($coordinator, sprintf "SELECT citus_set_coordinator_host('%s', %d)", $coordinator->host, $coordinator->port);
	query($coordinator, sprintf "SELECT citus_add_node('%s', %d)", $_->host, $_->port) for @workers;
	query($coordinator, 'CREATE EXTENSION bloomfilter');
	run_block($coordinator, $_) for @blocks;

	like(plan_of($coordinator, q{SELECT * FROM events WHERE trace = 'none'}), qr/Scans Skipped: 1/, 'a worker skips its scan');
	like(plan_of($coordinator, 'SELECT * FROM events WHERE visitor = 7'), qr/Index Scan using events_map_\d/, 'and uses its map');
	like(failure($coordinator, q{SELECT bf_index_snapshot('events_bf')}), qr/distributed/, 'the coordinator has no snapshot to give');

	like($on_workers->("SELECT bf_agg(visitor) FROM events $_"), qr/bf_agg\(/, "the workers aggregate $_")
	  for 'GROUP BY tenant', 'WHERE tenant = 7';
	unlike($on_workers->('SELECT bf_agg(visitor) FROM events'), qr/bf_agg\(/, 'but not across shards');
	is(query($coordinator, 'SELECT f = (SELECT bf_agg(visitor, 40000) FROM events) FROM all_visitors'), 't', 'either way gives the same filter');
	like(failure($coordinator, q{SELECT bf_union_agg(result::bloomfilter) FROM run_command_on_shards('events', 'SELECT bf_agg(1 / tenant) FROM %s')}),
		qr/ERROR: .*bloomfilter/, 'a shard that fails is noticed');
	like($on_workers->('SELECT count(*) FROM events WHERE bf_contains((SELECT f FROM all_visitors), visitor)'), qr/bf_contains\(/, 'the workers probe');

	query($coordinator, q{
		CREATE TABLE wanted (visitor bigint);
		SELECT create_reference_table('wanted');
		INSERT INTO wanted SELECT generate_series(20, 40000, 20);
		ANALYZE wanted;
	});
	for my $node ($coordinator, @workers)
	{
		$node->append_conf('postgresql.conf', "session_preload_libraries = bloomfilter\nbloomfilter.enable_join_filter = on");
		$node->restart;
	}
	my $join = 'SELECT count(*) FROM events JOIN wanted USING (visitor)';
	like(plan_of($coordinator, $join), qr/Bloom Scan.*Rows Removed by .*: [1-9]/s, 'a worker filters its join');
	is(query($coordinator, $join), 2000, 'and finds every row');

	like(failure($coordinator, q{SELECT count(*) FROM events WHERE bf_shared_contains('seen_traces', trace)}),
		qr/relation "public.seen_traces" does not exist/, 'a worker does not have the shared filter');
	like(failure($coordinator, $_), qr/ERROR: +shared filter/, "$_ is refused")
	  for q{SELECT create_reference_table('seen_traces')}, q{SELECT create_distributed_table('seen_traces', 'segment')};
	$_->stop for $coordinator, @workers;
	return;
}

standbys();
foreign_shards();

my ($share) = run_command([ 'pg_config', '--sharedir' ]);
SKIP:
{
	skip 'Citus is not installed, so its section of the page is untested', 1 unless -f "$share/extension/citus.control";
	citus(blocks_of('Citus'));
	is(join(', ', keys %sections), '', 'no section is left untested');
}
is(join(', ', grep { $_ ne 'Citus' } keys %sections), '', 'every other section is tested');

done_testing();
