# Filtered scans on a connection's first query and in another encoding, and the code of docs/joins.md and scans.md.
# On every version.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $server = new_server('scan');
my ($for_connection, $for_others, $tables, $join, $screen) = (slurp_file('docs/joins.md') . slurp_file('docs/scans.md')) =~ /^```sql\n(.*?)^```/msg;
my $filtered_join = qr/Bloom Join Keys: store_id\s+Rows Removed by Bloom Filter: 94\d\d\d\b.*Bloom Filter Size: 2 kB/s;

query($server, 'CREATE ROLE analyst LOGIN; CREATE DATABASE warehouse');
query($server, $tables, $_) for qw(postgres warehouse);
query($server, 'GRANT SELECT ON sales, stores TO analyst; CREATE ROLE clerk LOGIN IN ROLE analyst');

sub as_role
{
	my ($role, $sql) = @_;
	return $server->safe_psql('postgres', $sql, extra_params => [ '--username', $role ]);
}

unlike(query($server, "LOAD 'bloomfilter'; $join"), qr/Bloom/, 'join filters are off by default');
like(as_role('clerk', $for_connection . $join), $filtered_join, 'an ordinary user switches them on');
query($server, $for_others);
like(as_role('analyst', $join), $filtered_join, 'for a role');
like(query($server, $join, 'warehouse'), $filtered_join, 'for a database, even one without the extension');
like(query($server, $screen), qr/Bloom Scan.*Filter: \(amount > 0\).*Bloom Filter: bf_contains.*Rows Removed by Bloom Filter: 9\d{4}/s,
	'a filtered scan');

query($server, 'CREATE TABLE filters AS SELECT bf_agg(store_id, 50, 1e-9) AS f FROM stores WHERE region = 3');
for my $query ('sales WHERE bf_contains((TABLE filters), store_id)', 'sales WHERE (TABLE filters) @> store_id',
	'sales WHERE store_id <@ (TABLE filters)', 'filters JOIN sales ON f @> store_id')
{
	like(query($server, "EXPLAIN ANALYZE SELECT amount FROM $query"), qr/Bloom Scan.*Rows Removed by Bloom Filter: 95000/s,
		"first query: $query");
}
unlike(query($server, 'SET bloomfilter.enable_scan = off; EXPLAIN SELECT FROM sales WHERE (TABLE filters) @> store_id'),
	qr/Bloom/, 'a setting made before loading holds');

# Byte 0x81 means nothing in this encoding, so a key with it is an error if it reaches the filter.
query($server, q{CREATE DATABASE windows ENCODING 'WIN1252' TEMPLATE template0});
query($server, q{CREATE EXTENSION bloomfilter;
	CREATE TABLE words AS SELECT i, chr(CASE i WHEN 500 THEN 129 ELSE 233 END) || i AS word FROM generate_series(1, 1000) i}, 'windows');
my $words = 'SELECT count(*) FROM words WHERE i <> %d AND (SELECT bf_agg(word, 10, 1e-9) FROM words WHERE i <= 10) @> word';
is(query($server, sprintf($words, 500), 'windows'), 10, 'a key without a UTF-8 form that is not asked about');
like(failure($server, sprintf($words, 0), 'windows'), qr/has no UTF-8 form/, 'and one that is');

# The filter takes 1.2 MB, and is made anew each time that it is worked out.
query($server, q{
	CREATE TABLE parted (k int) PARTITION BY LIST (k);
	DO $$ BEGIN FOR i IN 1..30 LOOP EXECUTE format('CREATE TABLE parted_%s PARTITION OF parted FOR VALUES IN (%1$s)', i); END LOOP; END $$;
	INSERT INTO parted SELECT i % 30 + 1 FROM generate_series(1, 300) i;
	CREATE FUNCTION made(key int) RETURNS bloomfilter LANGUAGE plpgsql STABLE AS 'BEGIN RETURN bf_add(bf_create(1000000), key); END';
});
is(query($server, q{
	BEGIN;
	DECLARE rows CURSOR FOR SELECT (SELECT k FROM parted WHERE made(last) @> k LIMIT 1) FROM generate_series(30, 31) last;
	FETCH rows;
	SELECT count(*), sum(total_bytes) < 3e6 FROM pg_backend_memory_contexts WHERE name = 'bloomfilter scan'}),
	"30\n30|t", 'only the partition being scanned holds a filter');

done_testing();
