# Nothing is preloaded: the first statement of a connection works, and keeps its settings.
# On every version.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;

use File::Copy 'copy';

my $server = new_server('loading', 'parallel_setup_cost = 0', 'parallel_tuple_cost = 0', 'min_parallel_table_scan_size = 0');
query($server, q{
	CREATE TABLE t AS SELECT generate_series(1, 1000) AS k;
	CREATE INDEX ON t USING bloomfilter (k);
	CREATE TABLE driver AS SELECT generate_series(1, 1000) AS i;
	CREATE FUNCTION look(key int) RETURNS bool LANGUAGE plpgsql STABLE PARALLEL SAFE
	AS 'BEGIN RETURN EXISTS (SELECT FROM t WHERE k = key); END';
});
my $explain = 'EXPLAIN ANALYZE SELECT * FROM t WHERE k = 0';
my $off = 'SET bloomfilter.enable_prescreen = off';

like(query($server, $explain), qr/Bloom Prescreen.*Scans Skipped: [1-9]/s, 'the first query is prescreened');
unlike(query($server, "$off; $explain"), qr/Bloom/, 'a setting made before loading holds');
is(query($server, "$off; SELECT count(*) FROM driver WHERE look(i); SHOW bloomfilter.enable_prescreen"),
	"1000\noff", 'also when loading happens inside a parallel query');
like(query($server, "LOAD 'auto_explain'; SET auto_explain.log_min_duration = 0; SET auto_explain.log_verbose = on;
	SELECT count(*) FROM t WHERE k = 0; SET max_parallel_workers_per_gather = 0; SELECT count(*) FROM t WHERE k = 0"),
	qr/^0\n0$/, 'auto_explain can describe a scan that was never set up');

my ($libraries) = run_command([ 'pg_config', '--pkglibdir' ]);
my $copy = $server->basedir . '/copy.so';
copy("$libraries/bloomfilter.so", $copy) or die "$copy: $!";
my (undef, $plan, $errors) = $server->psql('postgres', "LOAD 'bloomfilter';\n" . "LOAD '$copy';\n" x 3 . $explain,
	on_error_stop => 0, timeout => $PostgreSQL::Test::Utils::timeout_default);
is(scalar(() = $errors =~ /another copy of the bloomfilter library/g), 3, 'a second copy of the library is refused each time');
like($plan, qr/Scans Skipped: [1-9]/, 'and the first goes on working');

done_testing();
