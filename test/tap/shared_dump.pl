# Dumps and restores of shared filters, and database-wide maintenance, as an ordinary user.
# On the newest version too.
use strict;
use warnings;

use BloomTest;
use IPC::Run;
use PostgreSQL::Test::Utils;
use Test::More;

my $server = new_server('dump', 'jit = off');
my $folder = PostgreSQL::Test::Utils::tempdir;
query($server, 'CREATE ROLE ordinary LOGIN CREATEDB');
$ENV{PGUSER} = 'ordinary';
$ENV{PGPORT} = $server->port;

query($server, 'CREATE DATABASE source');
query($server, q{
	CREATE EXTENSION bloomfilter;
	CREATE EXTENSION citext;
	CREATE SCHEMA "Odd one";
	CREATE TYPE pair AS (n int, word citext);
	SELECT bf_create_shared('grown', 'int', 1), bf_create_shared('"Odd one"."it''s"', 'pair', 10, 1e-6, '1 day', 3, false),
	       bf_create_shared('empty', 'uuid', 1000000000, 0.01), bf_create_shared('partial', 'int', 1), bf_create_shared('unlogged', 'text');
	ALTER TABLE unlogged SET UNLOGGED;
	SELECT bf_shared_add_many('grown', ARRAY(SELECT generate_series(1, 20000))) IS NULL, bf_shared_add('unlogged', 'a');
	SELECT bf_shared_add('"Odd one"."it''s"', (i, 'Word')::pair), bf_shared_rotate('"Odd one"."it''s"') FROM generate_series(1, 3) i;
	VACUUM;
	SELECT bf_shared_add_many('grown', ARRAY(SELECT generate_series(20001, 90000))) IS NULL, bf_shared_add('unlogged', 'b');
	BEGIN; SELECT bf_shared_add('grown', -1), bf_shared_rotate('"Odd one"."it''s"'); ROLLBACK;
	INSERT INTO partial SELECT * FROM grown WHERE segment <> 1;
}, 'source');

my $state = q{
	SELECT filter, capacity, fpr, keys_added, generations, expire_after, grows
	FROM (SELECT filter FROM bf_stat_shared WHERE filter <> 'partial'::regclass) filters, bf_shared_info(filter) ORDER BY filter::text;
	SELECT bf_shared_contains_many('"Odd one"."it''s"', '{"(1,WORD)","(2,WORD)"}'::pair[]);
	SELECT true = ALL (bf_shared_contains_many('grown', ARRAY(SELECT generate_series(1, 90000)))), bf_shared_contains('grown', -1),
	       bf_shared_contains_many('unlogged', '{a,b,c}');
	SELECT advice FROM bf_stat_shared WHERE filter = 'partial'::regclass;
};
my $expected = query($server, $state, 'source');
like($expected, qr/\A(.*\n){4}\{f,t\}\nt\|f\|\{t,t,f\}\nIt is only partly restored/, 'the filters to dump');

# Takes a name, then for each step the options of pg_dump and those of pg_restore, if that is needed.
sub round_trip
{
	my ($name, @steps) = @_;
	query($server, "CREATE DATABASE $name");
	for my $n (0 .. $#steps)
	{
		my ($dump, $restore) = @{ $steps[$n] };
		my $file = "$folder/$name$n";

		system_or_bail('pg_dump', '--no-sync', '--no-comments', @$dump, '-f', $file, 'source');
		system_or_bail($restore ? ('pg_restore', '--exit-on-error', @$restore, '-d', $name, $file)
			: ('psql', '-Xq', '-v', 'ON_ERROR_STOP=1', '-f', $file, $name));
	}
	is(query($server, $state, $name), $expected, $name);
	return;
}

round_trip('plain', [ [] ]);
round_trip('inserts', [ [ '--column-inserts', '--on-conflict-do-nothing' ] ]);
round_trip('custom', [ ['-Fc'], ['--single-transaction'] ]);
round_trip('tar', [ ['-Ft'], [] ]);
round_trip('parallel', [ [ '-Fd', '-j2' ], ['-j2'] ]);
round_trip('schema_then_data', [ ['--schema-only'] ], [ ['--data-only'] ]);
round_trip('over_itself', [ [] ], [ ['--data-only'] ], [ [ '--clean', '--if-exists' ] ]);

command_ok([ @$_, 'source' ], "@$_") for [qw(vacuumdb --analyze --freeze)], [qw(vacuumdb --full)], ['reindexdb'], ['clusterdb'];
is(query($server, $state, 'source'), $expected, 'maintenance changes nothing');

# One set of keys is renewed in every generation, and others make each generation grow.
query($server, q{
	SELECT bf_create_shared('busy', 'int', 20000, 0.01, generations => 2);
	CREATE FUNCTION core() RETURNS int[] LANGUAGE sql IMMUTABLE AS 'SELECT ARRAY(SELECT generate_series(-3000, -1))';
	CREATE PROCEDURE churn() LANGUAGE sql AS $$
		SELECT bf_shared_rotate('busy'), bf_shared_add_many('busy', ARRAY(SELECT (random() * 1e9)::int FROM generate_series(1, 30000))),
		       bf_shared_add_many('busy', core())
	$$;
	CALL churn();
}, 'source');
query($server, q{SELECT bf_create_shared('busy', 'int', 20000, 0.01, generations => 2)}, 'plain');
my $has_core = q{SELECT true = ALL (bf_shared_contains_many('%s', ARRAY(SELECT generate_series(-3000, -1))))};

my $load = IPC::Run::start([ 'psql', '-Xq', '-c', 'DO $$ BEGIN FOR i IN 1..3000 LOOP CALL churn(); COMMIT; END LOOP; END $$', 'source' ], '2>', '/dev/null');
for my $n (1 .. 5)
{
	system_or_bail('pg_dump', '--no-sync', '--data-only', '--table=busy', '-f', "$folder/busy", 'source');
	query($server, "TRUNCATE busy;\n\\i $folder/busy", 'plain');
	is(query($server, sprintf($has_core, 'busy'), 'plain'), 't', "dump $n under load has every live key");
}
is(query($server, q{SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE query LIKE 'DO %churn%'}), 't', 'the load lasted');
$load->finish;

# The same with a dump that stalls after its first row, while more rotations come than can be kept pending.
query($server, q{SELECT bf_shared_add_many('busy', core()) IS NULL; VACUUM busy}, 'source');
my $dumper = $server->background_psql('source');
$dumper->query_safe(q{
	CREATE TABLE copy (LIKE busy INCLUDING DEFAULTS) USING bloomfilter_shared;
	BEGIN; DECLARE dump SCROLL CURSOR FOR TABLE busy; MOVE dump; MOVE PRIOR dump});
query($server, 'CALL churn(); CALL churn();' . q{SELECT bf_shared_rotate('busy');} x 50 . 'CALL churn(); VACUUM (TRUNCATE off) busy; CALL churn()', 'source');
$dumper->query_safe(q{
	DO $$ DECLARE c refcursor := 'dump'; r busy; BEGIN
		LOOP FETCH c INTO r; EXIT WHEN NOT FOUND; INSERT INTO copy SELECT r.*; END LOOP;
	END $$; COMMIT});
$dumper->quit;
is(query($server, sprintf($has_core, 'copy'), 'source'), 't', 'so has a dump that stalls');

done_testing();
