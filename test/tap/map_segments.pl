# A locating index on a table of many segments, and with more layers than its metapage holds.
use strict;
use warnings;

use BloomTest;
use MapTest;
use Test::More;

my $server = new_map_server('map_segments');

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
like(query($server, $advice), qr/^It has 12 layers.*: run REINDEX INDEX CONCURRENTLY public.layered_map;$/, 'twelve do');
is(query($server, q{SELECT count(*) FROM layered WHERE k @> '{1,20000,40000}'}), 4, 'though all are searched');
query($server, query($server, $advice) =~ s/.*run //r);
is(query($server, $advice), '', 'which its command puts an end to');

# ALTER TABLE makes the connection seek a new page for its next row.
$path = new_table('long');
my $segments = 258;
my $session = session($server);
for my $segment (0 .. $segments - 1)
{
	stretch_table($path, $segment * $SEGMENT + 1);
	$session->query_safe("ALTER TABLE long SET (fillfactor = 100); INSERT INTO long VALUES (-1), ($segment)");
}
$session->quit;
crash($server);
my $all = join ' ', map { $_ * $SEGMENT } 0 .. $segments - 1;
is(query($server, q{SELECT segments, layers FROM bf_map_info('long_map'), bloommap_stat('long_map')}), "$segments|$segments", 'two archive pages');
is(pages_of('long', q{'{-1}'}), $all, 'a key is found in every segment after a crash');
is(pages_of('long', "ARRAY(SELECT generate_series(0, $segments))"), $all, 'and every key in its own');

# The first archive page follows 128 layers of four pages.
$path = relation_path($server, 'long_map');
$server->stop;
open my $file, '+<:raw', $path or die "$path: $!";
seek $file, 8192 * (1 + 128 * 4) + 200, 0;
print {$file} 'XXXX';
close $file;
$server->start;
like(failure($server, 'SELECT * FROM long WHERE k = 1'), qr/"long_map".*REINDEX.*list of layers/s, 'a damaged archive page is an error');

done_testing();
