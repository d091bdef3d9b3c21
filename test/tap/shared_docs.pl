# Runs the code of docs/shared.md and its reference, and checks their figures.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $server = new_server('docs');
my $page = slurp_file('docs/shared.md') . slurp_file('docs/shared_reference.md');

like(query($server, join '', $page =~ /^```sql\n(.*?)^```/msg), qr/^t\n41\n43$/m, 'the examples run');
is(query($server, q{CALL enqueue('{a,b,a}'); CALL enqueue('{b,c}'); SELECT string_agg(url, '' ORDER BY id) FROM frontier}), 'abc', 'the crawler');
is(query($server, q{SELECT string_agg(receive(md5((i % 2)::text)::uuid, '{}')::text, ' ') FROM generate_series(1, 3) i; SELECT count(*) FROM inbox}),
	"true true false\n2", 'the window');

my @commands = $page =~ /^\| `(?:BF\.|DEL).* \| `(.*)` \|$/mg;
is(query($server, join ';', @commands, q{SELECT bf_shared_contains('"G"', 'b')}),
	join("\n", qw("F" "G" t), '{f,t}', '{t,t}', 't', '{t,f}', 2, '5000|32768|1', 't'), "RedisBloom's commands");

my %bytes = $page =~ /^\| ([\d.e-]+) \| [\d,.]+ \| ([\d.]+) \|$/mg;
is(scalar keys %bytes, 4, 'the table of rates');
is(query($server, qq{
	SELECT bf_shared_add(bf_create_shared('"at $_"', 'int', 1000000, $_), 1) \\gset
	VACUUM "at $_";
	SELECT round(pg_relation_size('"at $_"') / 1e6, 1)}), $bytes{$_}, "bytes a key at $_")
  for sort keys %bytes;

# A key is there until expire_after has passed since its last add, and gone after half as long again.
is(query($server, q{
	SELECT bf_create_shared('brief', 'int', 100, 1e-9, '300 ms', 3) \gset
	CREATE TABLE adds (key int PRIMARY KEY, earliest timestamptz, latest timestamptz);
	CREATE FUNCTION watch(OUT too_soon int, OUT too_late int, OUT gone int) LANGUAGE plpgsql AS $$
	DECLARE
		start timestamptz;
	BEGIN
		too_soon := 0;
		too_late := 0;
		FOR step IN 1..100 LOOP
			start := clock_timestamp();
			PERFORM bf_shared_add_many('brief', ARRAY[step, step / 2]);
			INSERT INTO adds SELECT DISTINCT ON (key) key, start, clock_timestamp() FROM unnest(ARRAY[step, step / 2]) key
			ON CONFLICT (key) DO UPDATE SET earliest = excluded.earliest, latest = excluded.latest;
			PERFORM pg_sleep(0.01);
			start := clock_timestamp();
			WITH answers AS MATERIALIZED (SELECT *, bf_shared_contains('brief', key) AS present FROM adds)
			SELECT too_soon + count(*) FILTER (WHERE NOT present AND clock_timestamp() < earliest + '300 ms'),
			       too_late + count(*) FILTER (WHERE present AND start > latest + '450 ms'), count(*) FILTER (WHERE NOT present)
			INTO too_soon, too_late, gone FROM answers;
		END LOOP;
	END $$;
	SELECT too_soon, too_late, gone > 0 FROM watch()}), '0|0|t', 'keys expire when the page says');

done_testing();
