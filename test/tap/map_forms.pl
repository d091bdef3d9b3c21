# What a bloommap does only on some servers: HOT updates, MERGE, ICU collations, old snapshots and subscriptions.
# And the code of its manual.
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
	skip 'no ICU', 4 if failure($server, q{CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false)});
	is(query($server, q{
		CREATE TABLE people (name text COLLATE blind, code char(9) COLLATE blind, aliases varchar[] COLLATE blind, login name COLLATE blind);
		CREATE INDEX ON people USING bloommap (name, code, aliases, login);
		INSERT INTO people VALUES (U&'Ren\00E9e', 'ab', '{Ann}', 'Root');
		SELECT analyzed('SELECT * FROM people WHERE ' || condition) -> 'Heap Pages'
		FROM unnest(ARRAY[$$name = 'RENEE'$$, $$name = 'renee'::name COLLATE blind$$, $$code = 'AB '$$, $$aliases @> '{aNN}'$$,
						  $$login = 'ROOT' COLLATE blind$$, $$login = 'root'::text COLLATE blind$$, $$name = 'Rene'$$]) condition}),
		"1\n1\n1\n1\n1\n1\n0", 'a nondeterministic collation decides what is equal');

	# The server's own hash of these gives equal values different results.
	query($server, q{
		CREATE TYPE names AS RANGE (subtype = name, collation = blind);
		CREATE TYPE codes AS RANGE (subtype = bpchar, collation = blind);
		CREATE TYPE texts AS RANGE (subtype = text, collation = blind);
		CREATE DOMAIN logins AS name[];
		CREATE DOMAIN login AS name;
		CREATE TYPE team AS (members logins[] COLLATE blind);
		CREATE TYPE league AS (spans names_multirange[]);
		CREATE TYPE logged AS RANGE (subtype = login, collation = blind)});
	my @refused = ('people', 'names', 'codes', 'names[]', 'names_multirange', 'logins[] COLLATE blind', 'team', 'league[]', 'logged');
	my @accepted = ('texts', 'logins[]', 'logins COLLATE blind', 'login[] COLLATE blind');
	is(join(', ', grep { failure($server, "CREATE TEMP TABLE n (k $_); CREATE INDEX ON n USING bloommap (k)") =~ /cannot hash type/ } @refused, @accepted),
		join(', ', @refused), 'a name or char(n) within another type is refused under it');

	# Release 1.1 built such indexes. Here the collation changes under one, which gives the same bits.
	query($server, q{
		CREATE TYPE later AS RANGE (subtype = name, collation = "C");
		CREATE TABLE spans (k later);
		CREATE INDEX ON spans USING bloommap (k);
		INSERT INTO spans VALUES ('[A,b]');
		UPDATE pg_range SET rngcollation = 'blind'::regcollation WHERE rngtypid = 'later'::regtype});
	is(query($server, q{
		INSERT INTO spans VALUES ('[a,B]'), ('[c,d]');
		SELECT analyzed('SELECT * FROM spans WHERE ' || condition) @> '{"Actual Rows": 2}'
		FROM unnest(ARRAY[$$k = '[a,b]'$$, $$k IN ('[a,b]', '[e,f]', '[g,h]', '[i,j]')$$]) condition}), "t\nt", 'and an index that has one loses no row');
}

if ($version < 170000)
{
	my $hasty = new_map_server('map_hasty', 'old_snapshot_threshold = 0');

	# At this setting the server calls a snapshot too old after five seconds, so time must pass.
	like(failure($hasty, q{
		\set ON_ERROR_STOP off
		\set ON_ERROR_ROLLBACK on
		CREATE TABLE t AS SELECT generate_series(1, 1000) AS k;
		CREATE INDEX ON t USING bloommap (k);
		BEGIN ISOLATION LEVEL REPEATABLE READ;
		SELECT pg_sleep(5.1);
		\! psql -X -q -c 'DELETE FROM t WHERE k = 500' "} . $hasty->connstr('postgres') . q{"
		SELECT k FROM t WHERE k = 500;
		SET enable_indexscan = off;
		SELECT k FROM t WHERE k = 500;}), qr/(snapshot too old.*){2}/s, 'a page that VACUUM may have pruned too early is an error, in either scan');
	$hasty->stop;
}

# From 16 a subscriber looks for an index that can find the row, and does so under a dirty snapshot.
if ($version >= 160000)
{
	my $publisher = new_server('map_publisher', 'wal_level = logical');
	my $table = 'CREATE TABLE copied (k int); ALTER TABLE copied REPLICA IDENTITY FULL; CREATE INDEX ON copied USING bloommap (k);';

	query($publisher, "$table CREATE PUBLICATION p FOR TABLE copied");
	query($server, "$table CREATE SUBSCRIPTION s CONNECTION '" . $publisher->connstr('postgres') =~ s/'//gr . "' PUBLICATION p WITH (copy_data = false)");
	query($publisher, 'INSERT INTO copied VALUES (1), (2); UPDATE copied SET k = 3 WHERE k = 1; DELETE FROM copied WHERE k = 2');
	ok($server->poll_query_until('postgres', q{SELECT array_agg(k) = '{3}' FROM copied WHERE k IN (1, 2, 3)}), 'logical replication updates and deletes beside it');
	query($server, 'DROP SUBSCRIPTION s');
	$publisher->stop;
}

is(query($server, q{
	CREATE ACCESS METHOD same_heap TYPE TABLE HANDLER heap_tableam_handler;
	CREATE TABLE renamed USING same_heap AS SELECT 1 AS k;
	CREATE INDEX ON renamed USING bloommap (k);
	SELECT missed('renamed')}), 0, 'a heap under another name is a heap');

my $manual = join '', slurp_file('docs/map.md') =~ /^```sql\n(.*?)^```/msg;
my @plans = query($server, $manual =~ s/^(?=SELECT \*)/EXPLAIN /mgr) =~ /Index Scan (?:on|using) (\w+)/g;
is("@plans", 'events_map events_map events_map events_map users_email_idx logs_message_idx events_trace_map', "the manual's queries use its indexes");

done_testing();
