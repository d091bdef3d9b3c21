# What the TAP tests of renewal share.
package RenewalTest;

use strict;
use warnings;

use BloomTest;
use Cwd 'getcwd';
use Exporter 'import';
use File::Copy 'copy';
use MapTest;
use PostgreSQL::Test::Utils;
use Time::HiRes 'sleep';

our @EXPORT = qw(new_renewal_server connect_to start finish wait_until wait_for_event renewed);

# Sessions would note each query and its result, and polling would drown the output in those.
{
	no warnings qw(once redefine);
	*PostgreSQL::Test::BackgroundPsql::note = sub { };
}

# By PGXS, as a server's headers may need the compiler that it was built with.
sub compile_module
{
	my $directory = PostgreSQL::Test::Utils::tempdir;
	my $pg_config = $ENV{PG_CONFIG} // 'pg_config';
	my ($pgxs) = run_command([ $pg_config, '--pgxs' ]);

	copy('test/hook/index_pages.c', $directory) or die $!;
	system_or_bail('make', '-C', $directory, '-f', $pgxs, "PGXS=$pgxs", "PG_CONFIG=$pg_config", 'MODULES=index_pages',
		'PG_CPPFLAGS=-I' . getcwd() . '/src', 'PG_CFLAGS=-std=gnu11', 'with_llvm=no');
	return "$directory/index_pages";
}

# The indexes of a table t must be named t_map and t_bf. It needs only one of them.
sub new_renewal_server
{
	my ($name, @settings) = @_;
	my $server = new_map_server($name, 'max_connections = 40', 'max_prepared_transactions = 10', @settings);
	my $module = compile_module();

	query($server, "CREATE FUNCTION $_ LANGUAGE c STRICT AS '$module'")
	  for 'lock_page(regclass, int) RETURNS void', 'unlock_page(regclass, int) RETURNS void', 'runs_as_json(regclass) RETURNS text';
	query($server, q{
		CREATE FUNCTION runs(index regclass) RETURNS TABLE (state text, segment int, first_page int, pages int, stamp bigint)
		LANGUAGE sql AS $$
			SELECT * FROM json_to_recordset(runs_as_json(index)::json) r(state text, segment int, first_page int, pages int, stamp bigint)
		$$;
		CREATE FUNCTION states(index regclass) RETURNS text LANGUAGE sql AS $$ SELECT string_agg(state, ' ') FROM runs(index) $$;

		-- Returns its argument. Where test.gates lists that, it first waits for the advisory lock of that number.
		CREATE FUNCTION gate(k bigint) RETURNS bigint LANGUAGE plpgsql IMMUTABLE AS $$
		BEGIN
			IF k = ANY (string_to_array(current_setting('test.gates', true), ',')::bigint[]) THEN
				PERFORM pg_advisory_lock_shared(k), pg_advisory_unlock_shared(k);
			END IF;
			RETURN k;
		END $$;

		-- A query with a row for each key of a sequential scan, which says whether the indexes agree. Each
		-- key has its own look-up, as in a list one key would lead to the page of another.
		CREATE FUNCTION comparison(relation regclass, key text DEFAULT 'k', condition text DEFAULT 'true') RETURNS text
		LANGUAGE plpgsql AS $$
		DECLARE
			agrees text[];
			statement text;
			plan json;
		BEGIN
			IF to_regclass(relation || '_map') IS NOT NULL THEN
				agrees := agrees || format('rows = (SELECT count(*) FROM %s WHERE %s = scanned.key AND (%s))', relation, key, condition);
			END IF;
			IF to_regclass(relation || '_bf') IS NOT NULL THEN
				agrees := agrees || format('bf_index_contains(%L, key)', relation || '_bf');
			END IF;
			statement := format('SELECT %s AS agrees FROM (SELECT %s AS key, count(ctid) AS rows FROM %s WHERE CASE WHEN %s THEN true END GROUP BY 1) scanned',
							array_to_string(agrees, ' AND '), key, relation, condition);
			EXECUTE 'EXPLAIN (FORMAT JSON) ' || statement INTO plan;
			ASSERT plan::text ~ 'Seq Scan' AND (plan::text ~ 'Index Cond' OR agrees[1] ~ '^bf'), 'not the plan to test: ' || plan;
			RETURN statement;
		END $$;

		-- How many keys the indexes get wrong. With a pause, the cursor and its snapshot get that old.
		CREATE FUNCTION wrong_keys(relation regclass, key text DEFAULT 'k', condition text DEFAULT 'true', pause float8 DEFAULT 0)
		RETURNS int LANGUAGE plpgsql AS $$
		DECLARE
			agrees bool;
			keys int := 0;
			wrong int := 0;
		BEGIN
			FOR agrees IN EXECUTE comparison(relation, key, condition) LOOP
				IF keys = 0 THEN
					PERFORM pg_sleep(pause);
				END IF;
				keys := keys + 1;
				wrong := wrong + (agrees IS NOT true)::int;
			END LOOP;
			ASSERT keys > 0, 'no key to compare';
			RETURN wrong;
		END $$;
	});
	return $server;
}

# A session that knows its process ID.
sub connect_to
{
	my ($server) = @_;
	my $session = session($server);

	$session->set_query_timer_restart;
	$session->{pid} = $session->query_safe("\\set ON_ERROR_STOP off\nSELECT pg_backend_pid()");
	return $session;
}

# Sends statements, and does not wait for them.
sub start
{
	my ($session, $sql) = @_;
	$session->query_until(qr/started\n/, "\\echo started\n$sql;\n");
	return;
}

# Waits for those, or runs others, and returns the messages.
sub finish
{
	my ($session, $sql) = @_;
	$session->query($sql // '');
	my $messages = $session->{stderr};
	$session->{stderr} = '';
	return $messages;
}

sub wait_until
{
	my ($session, $condition) = @_;
	my $deadline = time + $PostgreSQL::Test::Utils::timeout_default;

	until ($session->query_safe("SELECT $condition") eq 't')
	{
		die "it never came true that $condition" if time > $deadline;
		sleep 0.01;
	}
	return;
}

# The observer must not be in a transaction block, where pg_stat_activity stands still.
sub wait_for_event
{
	my ($observer, $session, $event) = @_;
	wait_until($observer, "wait_event = '$event' FROM pg_stat_activity WHERE pid = $session->{pid}");
	return;
}

# The indexes that these messages of VACUUM VERBOSE call renewed, then its warnings and errors.
sub renewed
{
	my ($messages) = @_;
	return join ' ', sort($messages =~ /index "(\w+)": renewed/g), $messages =~ /((?:WARNING|ERROR): .*)/g;
}

1;
