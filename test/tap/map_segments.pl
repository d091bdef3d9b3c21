# A bloommap on a table of many segments, and with more layers than its metapage holds.
use strict;
use warnings;

use BloomTest;
use MapTest;
use Test::More;

use Config;
use IO::Uncompress::Gunzip 'gunzip';

my $server = new_map_server('map_segments');
disable_checksums($server);
query($server, q{
	DROP EXTENSION bloomfilter;
	CREATE EXTENSION bloomfilter VERSION '1.1';
	CREATE TABLE long (k int);
	CREATE INDEX old_map ON long USING bloommap (k);
	CREATE INDEX released_map ON long USING bloommap (k);
	ALTER EXTENSION bloomfilter UPDATE;
	CREATE INDEX long_map ON long USING bloommap (k);
});

sub new_table
{
	my ($name) = @_;
	query($server, "CREATE TABLE $name (k int); CREATE INDEX ${name}_map ON $name USING bloommap (k)");
	return relation_path($server, $name);
}

sub pages_of
{
	my ($table, $keys) = @_;
	return query($server, "SELECT string_agg((ctid::text::point)[0]::text, ' ' ORDER BY ctid) FROM $table WHERE k = ANY ($keys)");
}

# The last page of one segment and the first of the next, where bits wrap round.
my $path = new_table('edge');
my @pages = (0, $SEGMENT - 1, $SEGMENT, $SEGMENT + 70);
for my $page (@pages)
{
	stretch_table($path, $page + 1);
	query($server, "INSERT INTO edge SELECT generate_series(1, 50) UNION ALL SELECT -$page - 1");
}
for my $state ('grown', 'built')
{
	is(pages_of('edge', 'ARRAY(SELECT generate_series(1, 50))'), join(' ', map { ($_) x 50 } @pages), "$state: keys on each side of a boundary");
	is(query($server, "SELECT analyzed('SELECT * FROM edge WHERE k = -$_ - 1') -> 'Heap Pages'"), 1, "only page $_ is read for its key")
	  for @pages;
	is(query($server, q{SELECT segments FROM bf_map_info('edge_map')}), 2, 'in two segments');
	query($server, 'REINDEX TABLE edge') if $state eq 'grown';
}

# Three layers in each of four segments.
my $advice = q{SELECT advice FROM bloommap_stat('layered_map')};
query($server, 'CREATE TABLE layered (k int[]); CREATE INDEX layered_map ON layered USING bloommap (k)');
$path = relation_path($server, 'layered');
for my $count (1 .. 4)
{
	is(query($server, $advice), '', 'nine layers call for no advice') if $count == 4;
	stretch_table($path, $count * $SEGMENT);
	query($server, 'INSERT INTO layered SELECT array_agg(i) FROM generate_series(1, 40000) i');
}
like(query($server, $advice), qr/^It has 12 layers.*: run VACUUM public.layered;$/, 'twelve do');
is(query($server, q{SELECT count(*) FROM layered WHERE k @> '{1,20000,40000}'}), 4, 'though all are searched');
query($server, query($server, $advice) =~ s/.*run //r);
is(query($server, q{SELECT layers, advice FROM bloommap_stat('layered_map')}), '4|', 'which its command puts an end to');
is(query($server, q{SELECT count(*) FROM layered WHERE k @> '{1,20000,40000}'}), 4, 'with no row lost');

# No insert waits for a large layer to be written.
query($server, q{
	CREATE TABLE dense (k int[]);
	INSERT INTO dense SELECT ARRAY(SELECT generate_series(i * 1000, i * 1000 + 999)) FROM generate_series(1, 2600) i;
	CREATE INDEX dense_map ON dense USING bloommap (k) WITH (fpr = 1e-9);

	-- The most index pages that one of so many inserts adds.
	CREATE FUNCTION longest_step(inserts int) RETURNS bigint LANGUAGE plpgsql AS $$
	DECLARE
		size bigint;
		most bigint := 0;
	BEGIN
		FOR i IN 1..inserts LOOP
			size := pg_relation_size('dense_map');
			INSERT INTO dense VALUES (ARRAY[-i]);
			most := greatest(most, (pg_relation_size('dense_map') - size) / 8192);
		END LOOP;
		RETURN most;
	END $$;
});
$path = relation_path($server, 'dense');
stretch_table($path, $SEGMENT);
is(query($server, q{SELECT longest_step(100); SELECT segments FROM bf_map_info('dense_map')}), "32\n2", "a segment's last rows prepare the next one in steps");
stretch_table($path, $SEGMENT + 1);
is(query($server, 'SELECT longest_step(1)'), 0, 'so its first row finds a layer');
query($server, "DELETE FROM dense WHERE ctid >= '($SEGMENT,0)'; REINDEX TABLE dense");
is(query($server, 'SELECT longest_step(1)'), 2048, 'without that, it waits only for a smaller one');
is(query($server, q{SELECT count(*) FROM dense WHERE k && '{-1,1000,2600999}'}), 4, 'the rows of each are found');
query($server, 'DROP TABLE dense');

# ALTER TABLE makes the connection seek a new page for its next row.
$path = relation_path($server, 'long');
my @segments = 3 .. 260;
my $session = session($server);
for my $segment (@segments)
{
	stretch_table($path, $segment * $SEGMENT + 1);
	$session->query_safe("ALTER TABLE long SET (fillfactor = 100); INSERT INTO long VALUES (-1), ($segment)");
}
$session->quit;
crash($server);

sub check_long
{
	my ($index, $when) = @_;
	my $all = join ' ', map { $_ * $SEGMENT } @segments;
	my $only = 'BEGIN;' . join '', map { "DROP INDEX IF EXISTS $_;" } grep { $_ ne $index } qw(old_map released_map long_map);

	is(query($server, "$only SELECT string_agg((ctid::text::point)[0]::text, ' ' ORDER BY ctid) FROM long WHERE k = ANY ($_)"), $all, "$index, $when: $_")
	  for q{'{-1}'}, 'ARRAY(SELECT generate_series(0, 300))';
	return;
}

is(query($server, q{SELECT segments, layers FROM bf_map_info('long_map'), bloommap_stat('long_map')}), '258|258', 'a layer for each segment');
check_long($_, 'after a crash') for qw(long_map old_map);

# Version 1 kept the older layers in archive pages.
SKIP:
{
	skip 'the file is little-endian', 4 unless $Config{byteorder} =~ /^1234/;
	my $file = relation_path($server, 'released_map');

	$server->stop;
	gunzip('test/data/1.1/long_map.gz', $file, BinModeOut => 1) or die $!;
	$server->start;
	check_long('released_map', 'as 1.1 wrote it');
	push @segments, 261;
	stretch_table($path, 261 * $SEGMENT + 1);
	query($server, 'INSERT INTO long VALUES (-1), (261)');
	check_long('released_map', 'with one more layer');
}
query($server, 'DROP INDEX old_map, released_map');

# Each step of a renewal replaces the overflow pages. VACUUM is spared the table's other files meanwhile.
$server->stop;
my @files = glob "$path.*";
rename $_, "$_.away" or die "$_: $!" for @files;
truncate $path, 0 or die "$path: $!";
$server->start;
query($server, 'INSERT INTO long SELECT generate_series(1001, 6000)');
query($server, "UPDATE long SET k = k + 5000; VACUUM long") for 1 .. 3;
my $size = query($server, q{SELECT pg_relation_size('long_map')});
query($server, "UPDATE long SET k = k + 5000; VACUUM long") for 1 .. 3;
query($server, 'CREATE TABLE flushed ()');
crash($server);
is(query($server, q{SELECT missed('long', 10), analyzed('SELECT * FROM long WHERE k = 1001') -> 'Heap Pages'}), '0|0', 'a segment among many is renewed');
cmp_ok(query($server, q{SELECT pg_relation_size('long_map')}), '<=', $size + 4 * 8192, 'in pages that are used again');
$server->stop;
rename "$_.away", $_ or die "$_: $!" for @files;
stretch_table($path, 131072);
$server->start;
check_long('long_map', 'after those renewals');

# The metapage says where the overflow pages are.
$path = relation_path($server, 'long_map');
$server->stop;
open my $file, '+<:raw', $path or die "$path: $!";
seek $file, 24 + 64, 0;
read $file, my $overflow, 4;
seek $file, 8192 * unpack('L', $overflow) + 200, 0;
print {$file} 'XXXX';
close $file;
$server->start;
like(failure($server, 'SELECT * FROM long WHERE k = 1'), qr/"long_map".*REINDEX.*list of layers/s, 'a damaged overflow page is an error');

done_testing();
