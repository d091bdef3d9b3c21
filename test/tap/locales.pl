# Keys in other encodings, locales and collations.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $server = new_server('locales');
$ENV{PGCLIENTENCODING} = 'UTF8';
for my $encoding (qw(LATIN1 WIN1252 SQL_ASCII))
{
	query($server, "CREATE DATABASE \L$encoding\E ENCODING $encoding TEMPLATE template0");
	query($server, 'CREATE EXTENSION bloomfilter', lc $encoding);
}

for my $key (q{'café'}, q{'café'::name}, q{'café'::char(9)}, q{(1, 'café')})
{
	my $build = "SELECT bf_add(bf_create(1000, 1e-6), $key)";
	is(query($server, $build, $_), query($server, $build), "$key has the same bytes in $_ and UTF8") for qw(latin1 sql_ascii);
}
like(failure($server, q{SELECT bf_add(bf_create(), E'caf\xe9')}, 'sql_ascii'), qr/no UTF-8 form/, 'stray bytes are refused');
like(failure($server, q{SELECT bf_create() @> chr(129)}, 'win1252'), qr/no UTF-8 form/, 'so is a character with no equivalent');
is(query($server, q{CREATE TABLE t (k text); CREATE INDEX ON t USING bloomfilter (k); SELECT count(*) FROM t WHERE k = chr(129)},
	'win1252'), 0, 'but the prescreen raises no error for it');

is(query($server, q{SELECT bf_agg('\xc3a9'::bytea) @> 'é' AND bf_agg('\xe9'::bytea) @> 'é'}, 'latin1'), 't',
	"text for bytea is tried in the server's encoding and in UTF-8");

SKIP:
{
	skip 'no C.UTF-8 locale', 3 if failure($server, q{CREATE DATABASE unicode LOCALE 'C.UTF-8' TEMPLATE template0});
	query($server, 'CREATE EXTENSION IF NOT EXISTS bloomfilter; CREATE EXTENSION citext', $_) for qw(postgres unicode);
	my $filter = query($server, q{SELECT bf_agg('CAFÉ'::citext)}, 'unicode');
	is(query($server, "SELECT '$filter'::bloomfilter @> 'café'", 'unicode'), 't', 'citext folds as the locale does');
	like(failure($server, "SELECT '$filter'::bloomfilter @> $_"), qr/folds letter case differently/, "another locale refuses $_")
	  for q{'café'}, q{'café'::citext};
}

SKIP:
{
	skip 'no ICU', 10 if failure($server, q{CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false)});
	query($server, q{
		CREATE TABLE t (k text, loose text COLLATE blind);
		CREATE INDEX ON t USING bloomfilter (k);
		INSERT INTO t VALUES ('Ann', 'Ann');
	});
	like(failure($server, $_), qr/nondeterministic collation "blind"/, $_)
	  for 'SELECT bf_agg(loose) FROM t', q{SELECT bf_agg(loose, 9, 0.1, 'blocked' COLLATE "C") FROM t},
	  'SELECT bf_create() @> (1, loose) FROM t', 'SELECT bf_screen(bf_create(), ARRAY[loose]) FROM t',
	  'CREATE INDEX ON t USING bloomfilter (loose)', 'CREATE INDEX ON t USING bloomfilter (k COLLATE blind)',
	  'ALTER TABLE t ALTER k TYPE text COLLATE blind';

	like(failure($server, q{SELECT bf_agg(loose, 9, 1e-6, 'blocked' COLLATE "C") OVER () FROM t}), qr/nondeterministic collation "blind"/, 'a window');

	# The planner folds this to the column "k", and the server then compares the rows by k's collation.
	my $row = 'ROW(CASE WHEN true THEN k ELSE loose END)';
	is(query($server, qq{SELECT record_eq($row, ROW('ANN'::text)), (SELECT bf_agg($row, 9, 1e-6) FROM t) @> $row FROM t}), 'f|t',
		'a row has the collation of the branch that is left');
	is(query($server, q{SELECT k FROM t WHERE k = 'ANN' COLLATE blind}), 'Ann', 'the prescreen leaves such a comparison alone');
}

done_testing();
