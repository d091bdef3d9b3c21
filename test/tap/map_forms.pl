# What a locating index does only on some servers: HOT updates, MERGE, and ICU collations. And the code of its manual.
# On every version.
use strict;
use warnings;

use BloomTest;
use MapTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $server = new_map_server('map_forms');
my $version = query($server, 'SHOW server_version_num');

is(query($server, q{
	CREATE TABLE t WITH (fillfactor = 50) AS SELECT generate_series(1, 1000) AS k;
	CREATE INDEX ON t USING bloommap (k);
	BEGIN;
	UPDATE t SET k = -k WHERE k IN (1, 500);
	SELECT pg_stat_get_xact_tuples_hot_updated('t'::regclass), missed('t');
	COMMIT}), $version >= 160000 ? '2|0' : '0|0', 'an update of the key is HOT from 16 on, and is found');

SKIP:
{
	skip 'no MERGE', 1 if $version < 150000;
	like(query($server, q{
		EXPLAIN (ANALYZE, COSTS off) MERGE INTO t USING (VALUES (2), (2000)) v(k) ON t.k = v.k
		WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (v.k)}), qr/inserted=1 deleted=1.*Index Scan using t_k_idx/s, 'MERGE uses it');
}

SKIP:
{
	skip 'no ICU', 2 if failure($server, q{CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false)});
	is(query($server, q{
		CREATE TABLE people (name text COLLATE blind, code char(9) COLLATE blind, aliases varchar[] COLLATE blind, login name COLLATE blind);
		CREATE INDEX ON people USING bloommap (name, code, aliases, login);
		INSERT INTO people VALUES (U&'Ren\00E9e', 'ab', '{Ann}', 'Root');
		SELECT analyzed('SELECT * FROM people WHERE ' || condition) -> 'Heap Pages'
		FROM unnest(ARRAY[$$name = 'RENEE'$$, $$name = 'renee'::name COLLATE blind$$, $$code = 'AB '$$, $$aliases @> '{aNN}'$$,
						  $$login = 'ROOT' COLLATE blind$$, $$login = 'root'::text COLLATE blind$$, $$name = 'Rene'$$]) condition}),
		"1\n1\n1\n1\n1\n1\n0", 'a nondeterministic collation decides what is equal');
	like(failure($server, 'CREATE TABLE families (head people); CREATE INDEX ON families USING bloommap (head)'),
		qr/cannot hash type \S*people/, 'a row that the server would hash wrongly is refused');
}

is(query($server, q{
	CREATE ACCESS METHOD same_heap TYPE TABLE HANDLER heap_tableam_handler;
	CREATE TABLE renamed USING same_heap AS SELECT 1 AS k;
	CREATE INDEX ON renamed USING bloommap (k);
	SELECT missed('renamed')}), 0, 'a heap under another name is a heap');

my $manual = join '', slurp_file('docs/map.md') =~ /^```sql\n(.*?)^```/msg;
my @plans = query($server, $manual =~ s/^(?=SELECT \*)/EXPLAIN /mgr) =~ /Index Scan (?:on|using) (\w+)/g;
is("@plans", 'events_map events_map events_map events_map users_email_idx events_trace_map', "the manual's queries use its indexes");

done_testing();
