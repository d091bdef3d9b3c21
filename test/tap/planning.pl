# Filters in plans, and declared key types, before and after the update from 1.0.
# On every version.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $server = new_server('planning', 'jit = off');
my $parallel = 'SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0;';

query($server, q{
	DROP EXTENSION bloomfilter;
	CREATE EXTENSION bloomfilter VERSION '1.0';
	CREATE TABLE parts (k int) PARTITION BY HASH (k);
	SELECT format('CREATE TABLE part_%s PARTITION OF parts FOR VALUES WITH (MODULUS 32, REMAINDER %1$s)', i)
	FROM generate_series(0, 31) i \gexec
	INSERT INTO parts SELECT generate_series(1, 5000);
	ANALYZE parts;
	CREATE DOMAIN old_domain AS bloomfilter;
	CREATE TABLE filters (f bloomfilter, list bloomfilter[], d old_domain, k int,
	                      own bloomfilter GENERATED ALWAYS AS (bf_add(bf_create(100), k)) STORED);
	INSERT INTO filters VALUES (bf_create(5000), ARRAY[bf_create(9)], bf_create(9), 1), (bf_add(bf_create(5000), 7), NULL, NULL, 2);
});

sub check_memory
{
	my ($catalog) = @_;
  SKIP:
	{
		skip 'no /proc', 1 unless -r '/proc/self/status';
		my $peak = q{SELECT substring(pg_read_file('/proc/self/status') FROM 'VmPeak:\s*(\d+)');};
		my ($before, $after) = split /\n/, query($server, $parallel . $peak . q{
			DO $$
			DECLARE
				f bloomfilter := bf_add(bf_create(10000000), 1);
			BEGIN
				ASSERT (SELECT count(*) FROM parts WHERE f @> k) = 1;
			END $$;} . $peak);
		cmp_ok(($after - $before) * 1024, '<', 120e6, "a 12 MB variable over 32 partitions, $catalog");
	}
	return;
}

check_memory('catalog 1.0');
is(query($server, q{
	CREATE FUNCTION bloomfilter_for_workers(bloomfilter, boolean) RETURNS bloomfilter LANGUAGE sql AS 'SELECT bf_create()';
	CREATE TEMP TABLE scratch ();
	SELECT k FROM parts WHERE (SELECT f FROM filters WHERE k = 2) @> k;
	DROP FUNCTION bloomfilter_for_workers}), 7, "a user's function is not taken for one that the update will bring");

query($server, 'ALTER EXTENSION bloomfilter UPDATE');
check_memory('updated');

cmp_ok(query($server, q{
	CREATE FUNCTION fresh() RETURNS bool LANGUAGE plpgsql AS 'DECLARE f bloomfilter := bf_create(50000000); BEGIN RETURN f @> 1; END';
	LOAD 'bloomfilter';
	SELECT FROM fresh();
	SELECT sum(total_bytes) FROM pg_backend_memory_contexts}), '<', 20e6, 'a cached plan does not hold a large empty filter');

my $examples = join '', slurp_file('docs/functions.md') =~ /^```sql\n(.*?)^```/msg;
is(query($server, "BEGIN; CREATE SCHEMA manual; SET search_path = manual, public;\n$examples ROLLBACK"),
	join("\n", $examples =~ /; +-- (t|f|\d+)/g), 'the examples of the docs give what they say');

# Columns from before the update.
query($server, q{
	CREATE EXTENSION citext;
	ALTER TABLE filters ALTER f TYPE bloomfilter(bigint), ALTER list TYPE bloomfilter('double precision')[];
	CREATE DOMAIN names AS bloomfilter(citext);
	ALTER TABLE filters ADD n names DEFAULT bf_create(9), ADD t bloomfilter(timestamptz) DEFAULT bf_create();
	CREATE VIEW declared AS SELECT bf_create(9)::bloomfilter(uuid) AS f, d::bloomfilter(char) AS d FROM filters;
});
my $state = q{
	SELECT string_agg(format_type(atttypid, atttypmod), ' ' ORDER BY attrelid::regclass::text, attnum) FROM pg_attribute
	WHERE attrelid IN ('filters'::regclass, 'declared'::regclass) AND attnum > 0;
	SELECT concat_ws(',', (bf_info(f)).key_type, (bf_info(list[1])).key_type, (bf_info(n)).key_type, f @> '7', own @> k)
	FROM filters ORDER BY k;
	SELECT count(DISTINCT f) FROM filters};
my $expected = <<~'END' =~ s/\n\z//r;
	bloomfilter(uuid) bloomfilter(character) bloomfilter(bigint) bloomfilter(float8)[] old_domain integer bloomfilter names bloomfilter(timestamptz)
	exact number,float,case-blind text,f,t
	exact number,case-blind text,t,t
	2
	END
is(query($server, $state), $expected, 'columns of 1.0 take a declared type');

my $dump = PostgreSQL::Test::Utils::tempdir . '/dump';
query($server, 'CREATE DATABASE restored');
$server->command_ok([ 'pg_dump', '--format=custom', "--file=$dump", 'postgres' ], 'dump');
$server->command_ok([ 'pg_restore', '--exit-on-error', '--dbname=restored', $dump ], 'restore');
is(query($server, $state, 'restored'), $expected, 'and keep it');
like(failure($server, 'UPDATE filters SET n = bf_add(bf_create(), 1)', 'restored'),
	qr/does not match type bloomfilter\(citext\)/, 'a domain too');

# A filter that has become a parameter is still sent to a remote server.
my ($host, $port) = ($server->host, $server->port);
query($server, qq{
	CREATE EXTENSION postgres_fdw;
	CREATE SERVER other FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '$host', port '$port', dbname 'restored', extensions 'bloomfilter');
	CREATE USER MAPPING FOR CURRENT_USER SERVER other;
	CREATE FOREIGN TABLE remote (k int) SERVER other OPTIONS (table_name 'parts');
});
for my $mode (qw(custom generic))
{
	for my $condition ('$1 @> k', 'k <@ $1::bytea::bloomfilter(int)', 'bf_contains(bf_add(bf_create(1000000), 7), k)')
	{
		like(query($server, qq{
			SET plan_cache_mode = force_${mode}_plan;
			PREPARE ask (bloomfilter) AS SELECT k FROM remote WHERE $condition;
			EXECUTE ask (bf_add(bf_create(5000), 7));
			EXPLAIN VERBOSE EXECUTE ask (bf_add(bf_create(5000), 7))}), qr/\A7\n.*Remote SQL: [^\n]* WHERE /s, "$condition is shipped in a $mode plan");
	}
}

done_testing();
