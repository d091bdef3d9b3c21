# Every path of install scripts gives one catalog, and none can be led to a user's objects.
# On every version.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $server = new_server('scripts');
my ($version) = slurp_file('bloomfilter.control') =~ /default_version = '(.*)'/;
my $scripts = join '', map { slurp_file($_) } glob 'sql/install/*.sql';
my %words = map { $_ => 1 } $scripts =~ /\w+/g;
my $words = join ',', keys %words;

# Fills a schema with a look-alike of every function, operator, type and table that the scripts name.
# Besides copies there are overloads, which win wherever the real one needs a cast.
query($server, 'CREATE ROLE owner LOGIN; CREATE DATABASE prepared OWNER owner');
as_owner('prepared', qq{CREATE SCHEMA "Own schema"; SET decoys.words = '{$words}';} . <<'END');
	SET check_function_bodies = off;
	DO $do$
	DECLARE
		words text[] := current_setting('decoys.words');
		types text[] := '{oid,regclass,text,name,integer,bigint,numeric,\"char\"}';
		body text := $$ LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RAISE ''a decoy ran''; END'$$;
		f record;
	BEGIN
		FOR f IN
			WITH named AS (SELECT * FROM pg_proc WHERE proname = ANY (words))
			SELECT proname::text AS name, oidvectortypes(proargtypes) AS arguments FROM named
			UNION SELECT proname, a FROM named, unnest(types) a
			UNION SELECT 'format', 'text, numeric, numeric, text'
			UNION SELECT 'pg_identify_object', 'regclass, oid, integer'
			UNION SELECT word, 'bigint' FROM unnest(words) word WHERE word ~ '^bloom.*_(stat|counts)$'
			UNION SELECT word, 'text' FROM unnest(words) word WHERE word ~ '^bloom'
		LOOP
			-- Only functions in C can take these types.
			CONTINUE WHEN f.arguments ~ 'internal|cstring|"any"';
			EXECUTE format('CREATE FUNCTION "Own schema".%I(%s) RETURNS text', f.name, f.arguments) || body;
		END LOOP;
		FOR f IN SELECT a, b FROM unnest(types) a, unnest(types) b LOOP
			EXECUTE format('CREATE FUNCTION "Own schema".compare(%s, %s) RETURNS bool', f.a, f.b) || body;
			EXECUTE string_agg(format('CREATE OPERATOR "Own schema".%s (FUNCTION = "Own schema".compare, LEFTARG = %s, RIGHTARG = %s)', name, f.a, f.b), ';')
			FROM unnest('{=,<>,<,<=,>,>=,*,/,+,-,||,@>,<@,&&,?,?|,?&,~~,~~*,^@}'::text[]) name;
		END LOOP;
		EXECUTE string_agg(format('CREATE TYPE "Own schema".%I AS (decoy bool)', typname), ';')
		FROM pg_type WHERE typname = ANY (words) AND typnamespace = 'pg_catalog'::regnamespace;
	END $do$;
END

sub as_owner
{
	my ($database, $sql) = @_;
	return $server->safe_psql($database, $sql, extra_params => [ '--username=owner' ]);
}

# Takes the version to begin with, and returns a new database that has it among the decoys.
my $databases = 0;
sub install
{
	my ($first) = @_;
	my $database = 'installed' . ++$databases;
	query($server, "CREATE DATABASE $database OWNER owner TEMPLATE prepared");
	as_owner($database, qq{CREATE EXTENSION bloomfilter SCHEMA "Own schema" VERSION '$first'});
	return $database;
}

# What is in the schema, is the owner's and is used by something that is not.
my $decoys_in_use = q{
	SELECT string_agg(DISTINCT pg_describe_object(d.refclassid, d.refobjid, 0), ', ')
	FROM pg_depend d JOIN pg_shdepend owned ON (owned.classid, owned.objid) = (d.refclassid, d.refobjid)
	WHERE owned.dbid = (SELECT oid FROM pg_database WHERE datname = current_database()) AND owned.deptype = 'o'
	  AND d.deptype = 'n' AND d.refclassid <> 'pg_namespace'::regclass
	  AND NOT EXISTS (SELECT FROM pg_shdepend s WHERE (s.dbid, s.classid, s.objid) = (owned.dbid, d.classid, d.objid))};

# Each member with its whole definition and privileges, by name and not by OID.
my $catalog = q{
	CREATE FUNCTION pg_temp.described(catalog regclass, id oid) RETURNS text LANGUAGE plpgsql AS $$
	DECLARE
		result text;
	BEGIN
		EXECUTE format('SELECT to_jsonb(c)::text FROM %s c WHERE oid = $1', catalog) INTO result USING id;
		RETURN regexp_replace(result, '\m\d{5,}\M|:location -?\d+', '#', 'g')
			|| CASE catalog WHEN 'pg_class'::regclass THEN translate(pg_get_viewdef(id), E'\n', ' ') ELSE '' END;
	END $$;
	SELECT concat_ws(' ', pg_describe_object(classid, objid, 0), pg_temp.described(classid, objid), obj_description(objid, classid::regclass::name),
	                 (SELECT string_agg(pg_describe_object(refclassid, refobjid, refobjsubid), ', ' ORDER BY pg_describe_object(refclassid, refobjid, refobjsubid))
	                  FROM pg_depend d WHERE (d.classid, d.objid) = (m.classid, m.objid)))
	FROM pg_depend m WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'bloomfilter')
	UNION ALL SELECT pg_describe_object(tableoid, oid, 0) FROM pg_amop WHERE oid > 16383
	UNION ALL SELECT pg_describe_object(tableoid, oid, 0) FROM pg_amproc WHERE oid > 16383
	UNION ALL SELECT extversion FROM pg_extension WHERE extname = 'bloomfilter' ORDER BY 1};

my $fresh = install($version);
is(query($server, $decoys_in_use, $fresh), '', 'a fresh install uses no decoy');
my @fresh = split /\n/, query($server, $catalog, $fresh);
is($fresh[0], $version, 'it is of this version');
cmp_ok(scalar @fresh, '>', 200, 'and has its members');

for my $first (qw(1.0 1.1))
{
	my $database = install($first);
	is(query($server, $decoys_in_use, $database), '', "$first uses no decoy");
	as_owner($database, 'ALTER EXTENSION bloomfilter UPDATE');
	is(query($server, $decoys_in_use, $database), '', "nor does the update from $first");
	is_deeply([ split /\n/, query($server, $catalog, $database) ], \@fresh, "which gives the catalog of a fresh install");
}

# The view as 1.1 was first released.
my $database = install('1.1');
my ($view) = slurp_file('sql/install/bloomfilter--1.0--1.1.sql') =~ /^CREATE (VIEW bf_stat_indexes .*?;)$/ms;
$view =~ s/pg_catalog\.(format|pg_identify_object)(?=\(')/$1/ or die;
$view =~ s/OPERATOR\(pg_catalog\.>=\) 10000\S*/>= 10000/ or die;
query($server, qq{SET search_path = "Own schema"; CREATE OR REPLACE $view}, $database);
like(query($server, $decoys_in_use, $database), qr/format.*>=/, 'an existing database can have decoys in its view');
as_owner($database, 'ALTER EXTENSION bloomfilter UPDATE');
is_deeply([ split /\n/, query($server, $catalog, $database) ], \@fresh, 'the update takes them out');

# With the catalog last on the path, any name that is not qualified finds a decoy.
my $decoys_first = 'SET search_path = "Own schema", pg_catalog;';
query($server, 'CREATE DATABASE by_hand OWNER owner TEMPLATE prepared');
query($server, $decoys_first . slurp_file("sql/install/bloomfilter--$version.sql") =~ s/^\\echo.*//r =~ s{MODULE_PATHNAME}{\$libdir/bloomfilter}gr, 'by_hand');
is(query($server, $decoys_in_use, 'by_hand'), '', 'the script qualifies every name');

is(query($server, $decoys_first . q{
	CREATE TABLE t AS SELECT 1 AS k;
	CREATE INDEX ON t USING bloomfilter (k);
	CREATE INDEX ON t USING bloommap (k);
	SELECT bf_create_shared('seen', 'integer', expire_after => '1 day');
	SELECT bf_shared_add('seen', 1);
	SELECT bf_shared_rotate('seen');
	SELECT filter FROM bf_stat_shared;
	SELECT table_name FROM bf_stat_indexes}, $fresh) =~ s/\n+/ /gr, 'seen t seen t t', 'so do the views, and the commands that the library runs');

done_testing();
