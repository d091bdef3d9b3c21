# The share of pages that a bloommap reads in vain, built and grown, for keys of every spread.
use strict;
use warnings;

use BloomTest;
use MapTest;
use Test::More;

my $server = new_map_server('map_rates');
my $fpr = 0.001;
my %keys = (
	sequential => 'i',
	random => 'hashint8extended(i, 0) & ~(1::bigint << 63)',
	packed => '(i / 400) << 32 | i % 400',
	skewed => 'CASE WHEN i % 10 = 0 THEN 0 ELSE floor(100000 ^ random()) END',
	clumped => 'i % 2503',    # each on 40 pages, which is the worst for the evenness of index pages
	periodic => 'i % 800');    # each on every 16th page, and so in one bit of each byte
my @columns = sort keys %keys;

query($server, 'SELECT setseed(0.3); CREATE UNLOGGED TABLE t (' . join(', ', map { "$_ bigint" } @columns) . ', pad text);'
	  . join('', map { "CREATE INDEX $_ ON t USING bloommap ($_) WITH (fpr = $fpr);" } @columns)
	  . 'INSERT INTO t SELECT ' . join(', ', @keys{@columns}) . q{, repeat('x', 80) FROM generate_series(1::bigint, 100000) i});

query($server, q{
	-- Over some keys: pages given that lack the key, as a share of all that lack it. An error if a row is missed.
	CREATE FUNCTION in_vain(name text, keys bigint[]) RETURNS float8 LANGUAGE plpgsql AS $$
	DECLARE
		all_pages float8 := cardinality(keys) * pg_relation_size('t') / 8192;
		true_rows bigint;
		true_pages bigint;
		found_rows bigint;
		found_pages bigint;
	BEGIN
		EXECUTE format('SELECT count(*), count(DISTINCT (%I, (ctid::text::point)[0])) FROM t WHERE %1$I + 0 IN (SELECT unnest($1))', name)
		INTO true_rows, true_pages USING keys;
		SELECT sum((plan -> 'Actual Rows')::numeric), sum((plan -> 'Heap Pages')::int) INTO found_rows, found_pages
		FROM unnest(keys) k, analyzed(format('SELECT * FROM t WHERE %I = %s', name, k)) plan;
		ASSERT found_rows = true_rows, 'rows were missed';
		RETURN (found_pages - true_pages) / (all_pages - true_pages);
	END $$;
});

sub check_rates
{
	my ($state, @which) = @_;
	for my $column (@which)
	{
		my ($absent, $present, $claimed) = split /\|/, query($server, qq{
			SELECT in_vain('$column', ARRAY(SELECT generate_series(-1000, -1))),
				   in_vain('$column', ARRAY(SELECT k FROM (SELECT DISTINCT $column FROM t) d(k) ORDER BY k > 1, hashint8(k) LIMIT 100)),
				   current_fpr FROM bf_map_info('$column')});

		cmp_ok($absent, '<=', $fpr, "$state, $column: absent keys meet the rate, with $absent");
		cmp_ok($present, '<=', $fpr, "and so do present ones, with $present");
		ok($claimed > $absent / 2 - 5e-6 && $claimed < $absent * 2 + 5e-6, "bf_map_info says much the same: $claimed");
	}
	return;
}

check_rates('grown', @columns);
cmp_ok(query($server, q{SELECT layers FROM bloommap_stat('random')}), '>=', 3, 'that took several layers');
is(query($server, q{SELECT count(advice) FROM bf_stat_indexes}), 0, 'and calls for no advice');

# So little memory that entries, their sort and the pages all take several passes.
like(failure($server, q{SET maintenance_work_mem = '1MB'; SET log_temp_files = 0; SET client_min_messages = log;
						CREATE INDEX wide ON t USING bloommap (sequential, skewed, clumped) WITH (fpr = 1e-9)}),
	qr/temporary file/, 'a build spills what maintenance_work_mem cannot hold');
query($server, 'DROP INDEX sequential, skewed, clumped');
cmp_ok(query($server, "SELECT in_vain('$_', ARRAY(SELECT generate_series(0, 200)))"), '==', 0, "and finds just the pages of $_ keys")
  for qw(sequential skewed clumped);
query($server, 'DROP INDEX wide; REINDEX TABLE t;' . join '', map { "CREATE INDEX $_ ON t USING bloommap ($_) WITH (fpr = $fpr);" } qw(sequential skewed clumped));
check_rates('built', @columns);
is(query($server, q{
	SELECT round(avg((plan -> 'Shared Hit Blocks')::int + (plan -> 'Shared Read Blocks')::int - (plan -> 'Heap Pages')::int - (plan -> 'Exact Heap Blocks')::int))
	FROM (SELECT skewed FROM t GROUP BY 1 HAVING count(*) = 1 LIMIT 200) rare, analyzed('SELECT * FROM t WHERE skewed = ' || skewed) plan}),
	2, 'among common keys, a rare one takes the metapage and one more');

# Months of updates without a renewal: every layer covers every page of the table.
query($server, 'DROP INDEX ' . join(', ', grep { $_ ne 'random' } @columns) . '; DELETE FROM t WHERE sequential > 20000; VACUUM t; REINDEX TABLE t');
query($server, "UPDATE t SET random = random / 2 + $_; VACUUM (INDEX_CLEANUP off) t") for 1 .. 12;
check_rates('updated', 'random');

# Keys that all fall on a layer's first page must not double the index again and again.
sub mix
{
	use integer;
	my $value = shift() + (0x9e3779b9 << 32 | 0x7f4a7c15);
	$value = ($value ^ ($value >> 30 & (1 << 34) - 1)) * (0xbf58476d << 32 | 0x1ce4e5b9);
	$value = ($value ^ ($value >> 27 & (1 << 37) - 1)) * (0x94d049bb << 32 | 0x133111eb);
	return $value ^ ($value >> 31 & (1 << 33) - 1);
}
my @chosen = grep { mix(do { use integer; mix($_) + (0xd6e8feb8 << 32 | 0x6659fd93) }) >> 58 == 0 } 1 .. 700000;
query($server, 'CREATE TABLE chosen (k bigint); CREATE INDEX chosen_map ON chosen USING bloommap (k) WITH (fpr = 1e-9);'
	  . "INSERT INTO chosen SELECT unnest('{" . join(',', @chosen) . "}'::bigint[])");
is(query($server, q{SELECT layers, current_fpr > 1e-9, missed('chosen', 5) FROM bloommap_stat('chosen_map')}), '2|t|0',
	'keys chosen to collide overfill their page, and are found');

done_testing();
