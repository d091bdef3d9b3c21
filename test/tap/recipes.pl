# Runs the code of docs/recipes.md and of the README.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $server = new_server('recipes');
my %sections = slurp_file('docs/recipes.md') =~ /^## (.*?)\n(.*?)(?=^## |\z)/msg;

sub code_of
{
	return join '', shift =~ /^```sql\n(.*?)^```/msg;
}

sub recipe
{
	my ($title, $use, $expected) = @_;
	is(query($server, code_of(delete $sections{$title}) . $use), $expected, $title);
	return;
}

query($server, 'CREATE DATABASE fresh');
like(query($server, code_of(slurp_file('README.md')), 'fresh'), qr/^t\|f\n.*Scans Skipped: 1/s, "the README's example");

recipe('A sign-up check', q{CALL sign_up('Ann@x'); CALL sign_up('ann@X'); SELECT is_taken('ANN@x'), is_taken('bob@x')}, "t\nf\nt|f");

recipe('Guarding a cache from the application', q{
	SELECT covers_up_to FROM product_guard();
	INSERT INTO products SELECT FROM generate_series(1, 1000);
	DELETE FROM products WHERE id % 2 = 1;
	SELECT covers_up_to, bool_and(f @> i) FILTER (WHERE i % 2 = 0), count(*) FILTER (WHERE f @> i) < 520
	FROM product_guard(), bf_from_guava(guava, 'bigint') f, generate_series(1, 1000) i GROUP BY 1}, "0\n1000|t|t");

recipe("A crawler's seen set", q{SELECT unseen('{a,b,a}'); SELECT unseen('{b,c}')}, "a\nb\nc");

recipe('De-duplicating a staged load', q{
	INSERT INTO staged SELECT md5(i::text)::uuid FROM generate_series(1, 5000) i;
	CALL load_staged();
	INSERT INTO staged SELECT md5((i / 2)::text)::uuid FROM generate_series(9000, 12000) i;
	CALL load_staged();
	CALL load_staged();
	SELECT count(*), count(DISTINCT id) FROM events}, '6000|6000');

recipe('One filter for each day, with a sliding window', q{
	INSERT INTO visits SELECT date '2024-01-01' + i / 100, i FROM generate_series(0, 4099) i;
	DO $$ BEGIN FOR i IN 0..39 LOOP CALL close_day(date '2024-01-01' + i); END LOOP; END $$;
	SELECT min(i), max(i), count(*), (SELECT count(*) FROM daily)
	FROM generate_series(0, 5000) i WHERE visited_in_30_days(i, date '2024-01-01' + 40)}, '1100|4099|3000|30');

recipe('Billions of keys as hash-sharded rows', q{
	SELECT format('CALL add_digests(%L, 2000)', array_agg(int4send(i))) FROM generate_series(1, 4000) i GROUP BY i % 2 \gexec
	SELECT min(i), max(i), count(*) FROM generate_series(0, 8000) i WHERE has_digest(int4send(i))}, '1|4000|4000');

query($server, q{
	CREATE EXTENSION postgres_fdw;
	CREATE TABLE orders (id int, customer bigint) PARTITION BY RANGE (id);
	CREATE TABLE flagged AS SELECT generate_series(500, 50000, 500)::bigint AS customer;
});
for my $n (1, 2)
{
	my $shard = new_server("shard_$n");
	my ($host, $port, $first, $end) = ($shard->host, $shard->port, 50000 * ($n - 1), 50000 * $n);

	query($shard, "CREATE TABLE orders_$n AS SELECT i AS id, i / 2 + 1::bigint AS customer FROM generate_series($first, $end - 1) i");
	query($server, qq{
		CREATE SERVER shard_$n FOREIGN DATA WRAPPER postgres_fdw
		OPTIONS (host '$host', port '$port', dbname 'postgres', extensions 'bloomfilter');
		CREATE USER MAPPING FOR CURRENT_USER SERVER shard_$n;
		CREATE FOREIGN TABLE orders_$n PARTITION OF orders FOR VALUES FROM ($first) TO ($end) SERVER shard_$n;
	});
}
my ($stated) = $sections{'Shards over postgres_fdw'} =~ /shards send (\S+) rows/;
recipe('Shards over postgres_fdw', q{
	ANALYZE orders, flagged;
	SELECT f = (SELECT bf_agg(i, 100000) FROM generate_series(1, 50000) i), (SELECT count(*) FROM flagged_orders) FROM all_customers},
	't|200');

my $plan = query($server, 'EXPLAIN VERBOSE TABLE all_customers');
is(scalar(() = $plan =~ /Remote SQL: SELECT public.bf_agg/g), 2, 'each shard builds its filter');
$plan = query($server, 'EXPLAIN (ANALYZE, VERBOSE, TIMING off) TABLE flagged_orders');
is(scalar(() = $plan =~ /Remote SQL: .* WHERE .*bf_contains/g), 2, 'each shard screens its rows');
my $sent = 0;
$sent += $_ for $plan =~ /Foreign Scan.*actual rows=(\d+)/g;
is($sent, $stated =~ tr/,//dr, 'and sends as many as the page says');

is(join(', ', keys %sections), '', 'no recipe is left untested');

done_testing();
