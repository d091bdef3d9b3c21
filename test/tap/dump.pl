# Dump and restore, with the extension in its own schema and owned by an ordinary user.
# On the newest version too.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $server = new_server('dump');
my $directory = PostgreSQL::Test::Utils::tempdir;
query($server, 'CREATE ROLE owner LOGIN; CREATE DATABASE original OWNER owner');
query($server, q{
	SET SESSION AUTHORIZATION owner;
	CREATE SCHEMA ext;
	CREATE EXTENSION bloomfilter SCHEMA ext;
	CREATE TABLE tagged (
		k text,
		tags text[],
		f ext.bloomfilter GENERATED ALWAYS AS (ext.bf_add_all(ext.bf_create(10), tags)) STORED,
		CHECK (ext.bf_contains(f, tags[1])),
		CHECK (f OPERATOR(ext.@>) tags[2]));
	CREATE INDEX tagged_bf ON tagged USING bloomfilter (k) WITH (fpr = 0.001, capacity = 5000000);
	INSERT INTO tagged VALUES ('key', '{a,b}');
	CREATE TABLE filters AS
	SELECT kind, ext.bf_agg(i, 20000, 0.01, kind) AS f
	FROM unnest('{blocked,classic,counting,scalable,static,parquet}'::text[]) kind, generate_series(1, 20000) i GROUP BY 1;
}, 'original');

my $digest = q{SELECT md5(string_agg(f::bytea, '' ORDER BY f::bytea)) FROM (SELECT f FROM filters UNION ALL SELECT f FROM tagged) s};
my $expected = query($server, $digest, 'original');
my $index = q{SELECT ext.bf_index_contains('tagged_bf', 'key'), capacity, fpr FROM ext.bf_index_info('tagged_bf')};

for my $format (qw(plain custom))
{
	my $dump = "$directory/$format";
	query($server, "CREATE DATABASE $format");
	$server->command_ok([ 'pg_dump', "--format=$format", "--file=$dump", 'original' ], "$format dump");
	$server->command_ok(
		$format eq 'plain'
		? [ 'psql', '--no-psqlrc', '--set=ON_ERROR_STOP=1', "--file=$dump", $format ]
		: [ 'pg_restore', '--exit-on-error', "--dbname=$format", $dump ],
		"$format restore");
	is(query($server, $digest, $format), $expected, 'the values are the same');
	is(query($server, $index, $format), 't|5000000|0.001', 'the index is rebuilt with its options');
}

is(query($server, "COPY filters TO '$directory/copy' (FORMAT binary); TRUNCATE filters;
	COPY filters FROM '$directory/copy' (FORMAT binary); $digest", 'original'), $expected, 'binary COPY');
is(query($server, q{ALTER EXTENSION bloomfilter SET SCHEMA public; INSERT INTO tagged VALUES ('new', '{c,d}') RETURNING f @> 'c'},
	'original'), 't', 'the extension can move');
is(query($server, q{DROP EXTENSION bloomfilter CASCADE; SELECT count(*) FROM tagged WHERE k = 'new'}, 'original'), 1,
	'and be dropped, leaving the rows');

done_testing();
