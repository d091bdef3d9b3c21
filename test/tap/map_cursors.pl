# Scans of a bloommap that pause while VACUUM renews it and its pages are used again, also on a standby.
# On the newest version too.
use strict;
use warnings;

use BloomTest;
use MapTest;
use Test::More;

my $primary = new_map_server('map_cursors', 'enable_bitmapscan = off', 'hot_standby_feedback = on');

# Over two windows of 2,048 pages, so that a scan reads the later ones of a crowded key only after its pause.
query($primary, q{
	CREATE TABLE t (k int, crowd int, s text, tags int[], pad name[] DEFAULT array_fill(''::name, '{7}')) WITH (fillfactor = 10);
	INSERT INTO t SELECT i, nullif(i % 7, 0), CASE WHEN i % 9 = 0 THEN 'a common phrase' END FROM generate_series(1, 4300) i;
	CREATE INDEX t_map ON t USING bloommap (k, crowd, s text_like_ops, tags)});
my $standby = new_standby($primary);

my @queries = (
	'SELECT k FROM t WHERE crowd = 3',
	'SELECT k FROM t WHERE crowd IS NULL',
	q{SELECT k FROM t WHERE s ILIKE '%Common Phrase%' AND crowd IN (1, 2, 4)},
	'SELECT (SELECT sum(k) FROM t WHERE k = ANY (ARRAY[i, NULL, i, i + 1, i + 2]::int8[])) FROM generate_series(1, 4300, 43) i');
my @expected = map { query($primary, "SET enable_seqscan = on; SET enable_indexscan = off; $_") } @queries;
like(query($primary, "EXPLAIN $_"), qr/Index Scan using t_map/, "an index scan serves $_") for @queries;

my %sessions = (primary => session($primary), standby => session($standby));
my %first;
for my $name (keys %sessions)
{
	$sessions{$name}->query_safe('BEGIN');
	$first{$name}[$_] = $sessions{$name}->query_safe("DECLARE c$_ CURSOR FOR $queries[$_]; FETCH 2 c$_") for keys @queries;
}

# Large arrays call for layers, and those for a renewal. The second round takes the pages that the first has freed.
my @sizes;
for my $round (1 .. 2)
{
	query($primary, 'BEGIN; INSERT INTO t (tags) SELECT ARRAY(SELECT generate_series(i, i + 9999)) FROM generate_series(1, 80000, 10000) i; ROLLBACK');
	like(failure($primary, 'VACUUM VERBOSE t'), qr/index "t_map": renewed/, "renewal $round");
	push @sizes, query($primary, q{SELECT pg_relation_size('t_map')});
}
cmp_ok($sizes[1], '<', 1.2 * $sizes[0], 'pages were used again');
$primary->wait_for_catchup($standby);

for my $name (sort keys %sessions)
{
	is("$first{$name}[$_]\n" . $sessions{$name}->query_safe("FETCH ALL c$_"), $expected[$_], "$name: $queries[$_]") for keys @queries;
	$sessions{$name}->quit;
}

done_testing();
