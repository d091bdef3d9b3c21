# Runs the recipes of docs/choosing.md.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $server = new_server('choosing');
my ($introduction, %sections) = split /^## (.*)\n/m, slurp_file('docs/choosing.md');

sub code_of
{
	return join '', shift =~ /^```sql\n(.*?)^```/msg;
}

# Takes a section's title, the SQL to run before and after its code, and a pattern for the output.
sub recipe
{
	my ($title, $before, $after, $expected) = @_;
	like(query($server, "$before;\n" . code_of(delete $sections{$title}) . $after), $expected, $title);
	return;
}

query($server, code_of($introduction));

recipe('An import', q{INSERT INTO events SELECT md5(i::text)::uuid FROM generate_series(1, 3000) i}, q{
	INSERT INTO staged SELECT md5(i::text)::uuid FROM generate_series(2001, 5000) i;
	CALL drop_known_rows();
	SELECT count(*) FROM staged;
	CALL load_new_rows();

	-- The filter has the keys of the first import, and lacks one that came by another way.
	INSERT INTO events VALUES (md5('6000')::uuid);
	INSERT INTO staged SELECT md5(i::text)::uuid FROM generate_series(4501, 6000) i;
	CALL drop_known_rows();
	SELECT count(*) FROM staged;
	CALL load_new_rows();
	SELECT count(*) FROM events}, qr/\A2000\n1000\n6000\z/);

recipe('A sign-up check', q{INSERT INTO accounts VALUES ('ann@x')},
	q{INSERT INTO accounts VALUES ('bob@x'); SELECT is_taken('ann@x'), is_taken('bob@x'), is_taken('cy@x')}, qr/\At\|t\|f\z/);

recipe('A cache guard', '', q{
	SELECT covers_up_to FROM product_guard();
	INSERT INTO products SELECT FROM generate_series(1, 1000);
	DELETE FROM products WHERE id % 2 = 1;
	SELECT covers_up_to, bool_and(f @> i) FILTER (WHERE i % 2 = 0), count(*) FILTER (WHERE f @> i) < 520
	FROM product_guard() g(f), generate_series(1, 1000) i GROUP BY 1}, qr/\A0\n1000\|t\|t\z/);

recipe('Webhooks', '', q{
	SELECT receive(md5('a')::uuid, '1'), receive(md5('a')::uuid, '2'), receive(md5('b')::uuid, '3');
	TABLE inbox}, qr/\Adeliveries\nt\|f\|t\n1\n3\z/);

recipe('A large index', q{INSERT INTO spans SELECT md5(i::text)::uuid, i FROM generate_series(1, 20000) i; ANALYZE spans}, q{
	SELECT detail FROM spans WHERE trace_id = md5('7')::uuid;
	EXPLAIN SELECT detail FROM spans WHERE trace_id = md5('7')::uuid}, qr/\A7\n.*spans_map/s);

recipe('A slow join', q{
	INSERT INTO stores SELECT i, i % 20 FROM generate_series(1, 1000) i;
	INSERT INTO sales SELECT i % 1000 + 1, 1 FROM generate_series(1, 100000) i;
	ANALYZE stores, sales}, q{
	EXPLAIN ANALYZE SELECT sum(amount) FROM sales JOIN stores USING (store_id) WHERE region = 1},
	qr/\At\n5000\n.*Rows Removed by \w+ Filter: 9\d{4}\n/s);

is(join(', ', keys %sections), '', 'no recipe is left untested');

done_testing();
