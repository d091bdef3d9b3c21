# What release 1.0 wrote still opens, under its own catalog and after the update.
# On every version.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;

use Config;
use IO::Uncompress::Gunzip 'gunzip';

my $server = new_server('released');
my $data = 'test/data/1.0';
query($server, 'CREATE ROLE owner LOGIN; CREATE DATABASE updated OWNER owner');

sub as_owner
{
	my ($sql) = @_;
	return $server->safe_psql('updated', qq{SET search_path = public, "Own schema"; $sql}, extra_params => [ '--username=owner' ]);
}

as_owner(q{CREATE SCHEMA "Own schema"; CREATE EXTENSION bloomfilter SCHEMA "Own schema" VERSION '1.0';}
	  . slurp_file("$data/make.sql") . qq{
	CREATE TABLE stored (name text, f bloomfilter CHECK (f @> 'user1'), copies bloomfilter[]);
	\\copy stored (name, f) FROM '$data/values.tsv'
	CREATE INDEX ON stored USING hash (f);
	CREATE VIEW asking AS SELECT bf_index_contains('numbers_bf', 7), bool_and(f @> 'user7' AND f = f) FROM stored;
});

SKIP:
{
	skip 'the index files are little-endian, with 8 kB pages', 1
	  unless $Config{byteorder} =~ /^1234/ && query($server, 'SHOW block_size') == 8192;
	
	# Not the bits: which layer gets a key depends on how many steps a growth takes.
	my $sizes = q{SELECT length(bf_index_snapshot('numbers_bf')::bytea), length(bf_index_snapshot('pairs_bf')::bytea)};
	my $written_now = as_owner($sizes);
	my %paths = map { $_ => as_owner("SELECT pg_relation_filepath('$_')") } qw(numbers_bf pairs_bf);

	$server->stop;
	gunzip("$data/$_.gz", $server->data_dir . "/$paths{$_}", BinModeOut => 1) or die "$_: $!" for keys %paths;
	$server->start;
	is(as_owner($sizes), $written_now, 'the same rows still give layers of the same size');
}

sub check_answers
{
	my ($catalog) = @_;
	is(as_owner(q{SELECT layers FROM bf_index_info('numbers_bf')}), 3, "$catalog: the index has its layers");
	is(as_owner(q{SELECT bool_and(bf_index_contains('numbers_bf', k)), count(*) FILTER (WHERE bf_index_contains('numbers_bf', -k)) < 600 FROM numbers}),
		't|t', "$catalog: it holds its keys and its rate");
	is(as_owner(q{SELECT bool_and(bf_index_contains('pairs_bf', (a, b))), bool_or(bf_index_contains('pairs_bf', (a + 1, b))) FROM pairs}),
		't|f', "$catalog: so does the one of two columns");
	like(as_owner('EXPLAIN ANALYZE SELECT * FROM numbers WHERE k = -1'), qr/Scans Skipped: 1/, "$catalog: a scan is skipped");
	is(as_owner(q{SELECT count(*), bool_and(s.f = v.f) FROM stored s JOIN fresh_values v USING (name)}), '5|t', "$catalog: values have the same bytes");
	is(as_owner(q{SELECT count(*) FROM stored, generate_series(1, 1000) i WHERE f @> ('user' || i)}), 5000, "$catalog: they hold their keys");
	is(as_owner(q{SELECT count(*) BETWEEN 1000 AND 1100 FROM pairs WHERE bf_contains((SELECT f FROM stored WHERE name = 'blocked'), b)}),
		't', "$catalog: they screen a table");
	is(as_owner(q{SELECT bf_screen(bf_remove(bf_add(f | f, 'a'), 'a'), '{a,user2}'::text[]) FROM stored WHERE name = 'counting'}),
		'{user2}', "$catalog: they can be changed");
	is(as_owner('TABLE asking'), 't|t', "$catalog: a view works");
	as_owner('INSERT INTO numbers SELECT max(k) + generate_series(1, 1000) FROM numbers');
	return;
}

as_owner('VACUUM numbers');
check_answers('1.0');
as_owner('ALTER EXTENSION bloomfilter UPDATE');
check_answers('updated');

as_owner('VACUUM numbers');
is(as_owner(q{SELECT bool_and(bf_index_contains('numbers_bf', k)), (bf_index_info('numbers_bf')).layers FROM numbers}),
	't|1', 'VACUUM renews the index only now, and it keeps its keys');

done_testing();
