# bf_stat_indexes: each piece of advice is provoked, followed, and gone.
# On every version.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $server = new_server('watching', 'jit = off');

sub row_of
{
	my ($index, $columns) = @_;
	return query($server, "SELECT $columns FROM bf_stat_indexes WHERE index = '$index'::regclass");
}

# Counts reach the statistics some time after their connection has ended.
sub wait_until
{
	my ($index, $condition) = @_;
	return $server->poll_query_until('postgres', "SELECT $condition FROM bf_stat_indexes WHERE index = '$index'::regclass");
}

sub follow
{
	my ($index, $reason, $command) = @_;
	my $advice = row_of($index, 'advice');
	like($advice, qr/$reason.*: run \Q$command\E;$/, "advice for $index: $command");
	query($server, $advice =~ s/.*?: run //r);
	is(query($server, 'SELECT string_agg(advice, chr(10)) FROM bf_stat_indexes'), '', 'which goes when it is followed');
	return;
}

query($server, q{
	CREATE TABLE t AS SELECT generate_series(1, 20000) AS k;
	CREATE INDEX t_bf ON t USING bloomfilter (k) WITH (fpr = 1e-6);
	CREATE INDEX t_map ON t USING bloommap (k);
	CREATE INDEX ON t (k);
});
is(query($server, 'SELECT index, table_name, method, bytes = pg_relation_size(index), layers, abs(estimated_keys - 20000) < 2000, live_rows,
                          current_fpr < 1e-4, probes, absent, advice FROM bf_stat_indexes ORDER BY method'),
	"t_bf|t|bloomfilter|t|1|t|20000|t|0|0|\nt_map|t|bloommap|t|1|t|20000|t|0|0|", 'sound indexes get no advice');

query($server, q{SELECT bf_index_contains('t_bf', i) FROM generate_series(-29, 70) i});
query($server, 'DROP INDEX t_k_idx; SELECT FROM t WHERE k = 7; SELECT FROM t WHERE k = 0');
ok(wait_until('t_bf', 'probes = 102 AND absent = 31'), 'probes of functions and of queries add up over connections');
query($server, 'SET bloomfilter.enable_prescreen = off; SELECT FROM t WHERE k = -5');
ok(wait_until('t_map', 'probes = 2 AND absent = 1'), 'so do look-ups');

query($server, 'DROP INDEX t_map; DELETE FROM t WHERE k > 5000; VACUUM (ANALYZE, INDEX_CLEANUP off) t');
wait_until('t_bf', 'live_rows = 5000');
follow('t_bf', 'for 5000 rows, so most are stale', 'VACUUM public.t');

query($server, q{
	CREATE SCHEMA "Odd one";
	CREATE TABLE "Odd one".grown (k int);
	CREATE INDEX "A b" ON "Odd one".grown USING bloomfilter (k) WITH (fpr = 1e-9, capacity = 1);
	CREATE VIEW naming AS SELECT bf_index_contains('"Odd one"."A b"', 1);
	INSERT INTO "Odd one".grown SELECT generate_series(1, 120000);
	ANALYZE "Odd one".grown;
});
follow('"Odd one"."A b"', 'It has 4 layers', 'VACUUM "Odd one".grown');
my $named = $server->data_dir . '/' . query($server, q{SELECT pg_relation_filepath('"Odd one"."A b"')});
$server->stop;
truncate $named, 8192 or die "$named: $!";
$server->start;
follow('"Odd one"."A b"', 'damaged', 'REINDEX INDEX "Odd one"."A b"');

failure($server, 'CREATE INDEX CONCURRENTLY failed ON t USING bloomfilter ((1 / (k - 7)))');
query($server, 'DELETE FROM t WHERE k = 7');
follow('failed', 'not valid', 'REINDEX INDEX CONCURRENTLY public.failed');

my $file = $server->data_dir . '/' . query($server, q{SELECT pg_relation_filepath('t_bf')});
$server->stop;
truncate $file, 8192 or die "$file: $!";
$server->start;
follow('t_bf', 'damaged', 'REINDEX INDEX CONCURRENTLY public.t_bf');

query($server, q{
	CREATE TYPE pair AS (a int);
	CREATE TABLE pairs (p pair);
	CREATE INDEX pairs_bf ON pairs USING bloomfilter (p);
	ALTER TYPE pair ADD ATTRIBUTE doc jsonb;
});
follow('pairs_bf', 'jsonb', 'DROP INDEX public.pairs_bf');

# A partition that has every key asked for is no reason to drop what spares the others.
query($server, q{
	CREATE TABLE parts (day int, k int) PARTITION BY LIST (day);
	CREATE TABLE parts_1 PARTITION OF parts FOR VALUES IN (1);
	CREATE TABLE parts_2 PARTITION OF parts FOR VALUES IN (2);
	INSERT INTO parts VALUES (1, 1), (2, 2);
	CREATE INDEX parts_bf ON parts USING bloomfilter (k);
	SELECT count(*) FILTER (WHERE bf_index_contains('parts_bf', i / i + 1)) FROM generate_series(1, 12000) i;
});
ok(wait_until('parts_2_k_idx', 'probes = 12000 AND absent = 0 AND advice IS NULL'), 'partitions are judged together');
query($server, q{SELECT pg_stat_reset()});
wait_until('parts_2_k_idx', 'probes = 0');
query($server, q{SELECT count(*) FILTER (WHERE bf_index_contains('parts_bf', i / i)) FROM generate_series(1, 12000) i});
wait_until('parts_1_k_idx', 'probes = 12000');

# Everyone sees what they may probe.
my $seen = q{SELECT string_agg(index::text, ' ' ORDER BY index::text) FROM bf_stat_indexes};
query($server, 'CREATE ROLE reader; CREATE ROLE monitor IN ROLE pg_monitor');
is(query($server, "SET ROLE reader; $seen"), '', 'a stranger sees nothing');
is(query($server, "SET ROLE reader; SELECT bloomfilter_index_stat('t_bf')"), '', 'nor by the function behind the view');
query($server, 'GRANT SELECT (k) ON t, parts TO reader');
is(query($server, "SET ROLE reader; $seen"), 'failed parts_1_k_idx parts_2_k_idx t_bf', 'a reader sees those of the columns');
query($server, 'ALTER TABLE t ENABLE ROW LEVEL SECURITY');
is(query($server, "SET ROLE reader; $seen"), 'parts_1_k_idx parts_2_k_idx', 'unless a policy hides rows');
is(query($server, "SET ROLE monitor; $seen"), '"Odd one"."A b" failed parts_1_k_idx parts_2_k_idx t_bf', 'pg_monitor sees all');

follow('parts_1_k_idx', 'Only 0 of 12000 probes spared a scan', 'DROP INDEX public.parts_bf');

my $other = session($server);
$other->query_safe('CREATE TEMP TABLE own (k int); CREATE INDEX ON own USING bloomfilter (k); BEGIN; REINDEX INDEX t_bf');
is(query($server, $seen), '"Odd one"."A b" failed', "it neither waits for a rebuild nor reads another session's index");
$other->quit;

done_testing();
