# bf_map_candidates() beside other sessions, on a standby, on a large table and on a thousand tables.
# On the newest version too.
use strict;
use warnings;

use BloomTest;
use Test::More;

# There is room for fewer locks than the tables below would need together.
my $server = new_server('map_advisor', 'max_locks_per_transaction = 10');
query($server, q{
	CREATE TABLE t AS SELECT md5(i::text) AS k FROM generate_series(1, 5000) i;
	CREATE UNLOGGED TABLE u AS TABLE t;
	CREATE INDEX t_k ON t (k);
	CREATE INDEX u_k ON u (k);
});
my $names = q{SELECT string_agg(index::text, ' ' ORDER BY index::text) FROM bf_map_candidates()};

query($server, q{SELECT * FROM t WHERE k = 'a'; SELECT * FROM t WHERE k = 'b'});
ok($server->poll_query_until('postgres', q{SELECT scans = 2 FROM bf_map_candidates() WHERE index = 't_k'::regclass}), 'scans are those of the index');

my $other = session($server);
$other->query_safe('CREATE TEMP TABLE own AS TABLE t; CREATE INDEX own_k ON own (k)');
is($other->query_safe($names), 'own_k t_k u_k', 'a session sees its own temporary table');
is(query($server, $names), 't_k u_k', 'and another does not');

$other->query_safe('BEGIN; LOCK t');
my (undef, $rows, $messages) = $server->psql('postgres', $names);
is($rows, 'u_k', 'it does not wait for a lock');
like($messages, qr/WARNING:  skipping index "t_k": could not obtain lock on relation "t"/, 'and says what it left out');
$other->query_safe('ROLLBACK');
$other->quit;

my $standby = new_standby($server);
is(query($standby, $names), 't_k', 'a standby has the candidates of logged tables');
$standby->stop;

# One row to a page, and so few keys that the sample never looks good enough.
query($server, q{
	DROP TABLE t, u;
	CREATE UNLOGGED TABLE large (k text, filler char(500)) WITH (fillfactor = 10);
	INSERT INTO large SELECT md5(i::text), '' FROM generate_series(1, 12000) i;
	CREATE INDEX ON large (k) WHERE k < '01';
	CREATE FUNCTION slow(text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN $1; END';
});
is(query($server, q{
	BEGIN;
	SELECT FROM bf_map_candidates() OFFSET 10;
	SELECT pg_stat_get_xact_blocks_fetched('large'::regclass) BETWEEN 1 AND 8192, pg_relation_size('large') / 8192;
}), 't|12000', 'it reads a bounded number of pages');

query($server, q{
	CREATE INDEX ON large (slow(k));
	CREATE OR REPLACE FUNCTION slow(text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS 'BEGIN PERFORM pg_catalog.pg_sleep(600); RETURN $1; END';
});
like(failure($server, "SET statement_timeout = '100ms'; $names"), qr/ERROR:  canceling statement due to statement timeout/, 'it can be cancelled');

query($server, q{
	DROP TABLE large;
	SELECT format('CREATE UNLOGGED TABLE t%s (k int); CREATE INDEX ON t%1$s USING hash (k); INSERT INTO t%1$s SELECT generate_series(1, 100)', i)
	FROM generate_series(1, 1000) i \gexec
});
is(query($server, 'SELECT count(*) FROM bf_map_candidates()'), 1000, 'a thousand tables');

done_testing();
