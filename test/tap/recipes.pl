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
like(query($server, code_of(slurp_file('README.md')), 'fresh'),
	qr/^seen\nt\|f\n.*Index Scan.*Rows Removed by Bloom Filter: 9\d{4}\n.*Scans Skipped: 1.*\nt\|f$/s, "the README's example");

recipe('A sign-up check', q{CALL sign_up('Ann@x'); CALL sign_up('ann@X'); SELECT is_taken('ANN@x'), is_taken('bob@x')}, "t\nf\nt|f");

recipe('Guarding a cache from the application', q{
	SELECT covers_up_to FROM product_guard();
	INSERT INTO products SELECT FROM generate_series(1, 1000);
	DELETE FROM products WHERE id % 2 = 1;
	SELECT covers_up_to, bool_and(f @> i) FILTER (WHERE i % 2 = 0), count(*) FILTER (WHERE f @> i) < 520
	FROM product_guard() g(f), generate_series(1, 1000) i GROUP BY 1}, "0\n1000|t|t");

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

is(join(', ', keys %sections), '', 'no recipe is left untested');

done_testing();
