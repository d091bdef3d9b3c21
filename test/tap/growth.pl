# Growth is spread over many writers, and survives a crash after any of its steps.
# On every version.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;

# Page images would be counted with the step's own WAL.
my $server = new_server('growth', 'full_page_writes = off', 'wal_log_hints = off');
query($server, q{
	CREATE TABLE t (k bigint);
	CREATE INDEX t_bf ON t USING bloomfilter (k) WITH (capacity = 20000, fpr = 1e-9);
	CREATE SEQUENCE keys;

	-- Inserts until the file gets longer, and returns the WAL bytes of the insert that did it.
	CREATE FUNCTION step() RETURNS numeric LANGUAGE plpgsql AS $$
	DECLARE
		size bigint := pg_relation_size('t_bf');
		start pg_lsn;
	BEGIN
		WHILE pg_relation_size('t_bf') = size LOOP
			start := pg_current_wal_insert_lsn();
			INSERT INTO t VALUES (nextval('keys'));
		END LOOP;
		RETURN pg_current_wal_insert_lsn() - start;
	END $$;
});
my $layers = q{SELECT layers FROM bf_index_info('t_bf')};
my $file = $server->data_dir . '/' . query($server, q{SELECT pg_relation_filepath('t_bf')});

my $steps = 0;
while (query($server, $layers) == 1)
{
	cmp_ok(query($server, 'SELECT step()'), '<', 5000, 'a step logs little');
	$steps++;
	crash($server);
	is(lost_keys($server, 't'), 0, "no key is lost by a crash after step $steps");
}
cmp_ok($steps, '>', 3, 'growth took several steps');

# As when the file was extended, but a crash came before the pages were logged.
$server->stop;
append_to_file($file, "\0" x (8192 * 20));
$server->start;
query($server, q{INSERT INTO t SELECT nextval('keys') FROM generate_series(1, 250000)});
is(query($server, $layers), 3, 'pages left by a crash are used again');
is(lost_keys($server, 't'), 0, 'with no key lost');

# With wal_level = minimal, a new index is synced at commit and not logged.
$server->append_conf('postgresql.conf', "wal_level = minimal\nmax_wal_senders = 0\nwal_skip_threshold = 0");
$server->restart;
query($server, 'BEGIN; TRUNCATE t; INSERT INTO t SELECT generate_series(1, 100000); COMMIT; INSERT INTO t VALUES (0)');
crash($server);
is(lost_keys($server, 't'), 0, 'an index that skipped WAL survives a crash');

done_testing();
