# What release 1.1 wrote still opens, under its own catalog and after the update.
# On every version.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;

use Config;
use IO::Uncompress::Gunzip 'gunzip';

my $server = new_server('released');
my $data = 'test/data/1.1';
plan skip_all => 'the files are little-endian, with 8 kB pages'
  unless $Config{byteorder} =~ /^1234/ && query($server, 'SHOW block_size') == 8192;

query($server, q{DROP EXTENSION bloomfilter; CREATE EXTENSION bloomfilter VERSION '1.1';} . slurp_file("$data/make.sql") . q{
	UPDATE pg_class SET relfrozenxid = '0', relminmxid = '0' WHERE relname LIKE 'shared\_%'});
my %paths = map { $_ => query($server, "SELECT pg_relation_filepath('$_')") } qw(built_map grown_map shared_grown shared_rotated shared_fixed);

# The log must go on from beyond the positions that the files' pages name.
$server->stop;
gunzip("$data/$_.gz", $server->data_dir . "/$paths{$_}", BinModeOut => 1) or die "$_: $!" for keys %paths;
system_or_bail('pg_resetwal', '-l', '000000010000000100000000', $server->data_dir);
$server->start;

my %keys = (
	shared_grown => 'SELECT generate_series(1, 20000)',
	shared_rotated => 'SELECT generate_series(1001, 4000)',
	shared_fixed => q{SELECT 'key' || generate_series(1, 4000)});

sub check_filters_unchanged
{
	my ($when, $database) = @_;
	for (split /\n/, slurp_file("$data/shared.tsv"))
	{
		my ($name, @state) = split /\t/;
		is(query($server, "SELECT keys_added, layers, md5(bf_shared_snapshot('$name')::bytea) FROM bf_shared_info('$name')", $database),
			join('|', @state), "$when: $name is as it was");
	}
	return;
}

sub check_filters_in_use
{
	my ($when, $database) = @_;
	is(query($server, "SELECT bool_and(bf_shared_contains('$_', k) AND NOT bf_shared_add('$_', k)) FROM ($keys{$_}) keys(k)", $database),
		't', "$when: $_ holds its keys")
	  for sort keys %keys;
	cmp_ok(query($server, q{SELECT count(*) FROM generate_series(1, 1000) k WHERE bf_shared_contains('shared_rotated', k)}, $database),
		'<', 30, "$when: forgotten keys stay forgotten");
	is(query($server, qq{SELECT bf_shared_add('shared_fixed', '$when'), bf_shared_add('shared_empty', md5('$when')::uuid);
		SELECT bf_shared_contains('shared_fixed', '$when'), bf_shared_contains('shared_empty', md5('$when')::uuid)}, $database),
		"t|t\nt|t", "$when: filters take new keys");
	return;
}

sub check_indexes
{
	my ($when) = @_;
	for my $table (qw(built grown))
	{
		for my $condition ('id = 4242', 'id = ANY (ARRAY(SELECT generate_series(1, 6000)))', 'id IS NULL', 'crowded = 1',
			q{tags @> '{tag4999}'}, q{tags && '{common3,tag5}'}, q{doc @> '{"n": 17}'}, q{doc @> '{"kind": 1}'}, q{doc ? 'n'})
		{
			my $select = "SELECT count(*), sum(id) FROM $table WHERE $condition";
			my ($scanned, $indexed, @plan) = split /\n/, query($server, "
				BEGIN; SET LOCAL enable_bitmapscan = off; SET LOCAL enable_indexscan = off; $select; COMMIT;
				SET enable_seqscan = off; $select; EXPLAIN $select");
			my $used = $condition =~ /NULL/ || grep { /${table}_map/ } @plan;
			ok($used && $scanned !~ /^0/ && $indexed eq $scanned, "$when: $table, $condition") or diag("$indexed, not $scanned\n@plan");
		}
	}
	return;
}

check_filters_unchanged('catalog 1.1');
is(query($server, q{
	BEGIN; SELECT bf_shared_add('shared_fixed', 'undone'); ROLLBACK;
	SELECT bf_shared_contains('shared_fixed', 'undone'), age(relfrozenxid) < 1000000 FROM pg_class WHERE relname = 'shared_fixed'}),
	"t\nf|t", 'the first add follows its transaction, and gives the filter a relfrozenxid');
check_filters_in_use('catalog 1.1');
check_indexes('catalog 1.1');
is(query($server, 'SELECT (SELECT count(*) FROM bf_stat_indexes), count(*) FROM bf_stat_shared'), '2|4', 'catalog 1.1: the views work');

query($server, q{SELECT bf_create_shared('idle', 'text'); UPDATE pg_class SET relfrozenxid = '0', relminmxid = '0' WHERE relname = 'idle'});
query($server, 'ALTER EXTENSION bloomfilter UPDATE');
is(query($server, q{SELECT age(relfrozenxid) < 1e6, mxid_age(relminmxid) < 1e6 FROM pg_class WHERE relname = 'idle'}),
	't|t', 'the update gives an idle filter an ordinary age');
query($server, "INSERT INTO $_ SELECT id + 5000, crowded, tags, doc, padding FROM $_ WHERE id <= 1000") for qw(built grown);
check_filters_in_use('updated');
check_indexes('updated');

query($server, 'DELETE FROM built WHERE id % 4 = 0; DELETE FROM grown WHERE id % 4 = 0');
like(failure($server, "VACUUM VERBOSE $_"), qr/index "${_}_map": renewed.* 1 after/, "${_}_map is renewed") for qw(built grown);
query($server, 'VACUUM; CREATE TABLE flushed ()');
crash($server);
check_filters_in_use('vacuumed');
check_indexes('vacuumed');

gunzip("$data/shared_dump.sql.gz", \my $dump) or die $!;
query($server, 'CREATE DATABASE restored');
query($server, "CREATE EXTENSION bloomfilter; $dump", 'restored');
check_filters_unchanged('from the dump', 'restored');
check_filters_in_use('from the dump', 'restored');

done_testing();
