# A damaged bloommap says to REINDEX, and never gives fewer rows. And its bytes stay what they are.
use strict;
use warnings;

use BloomTest;
use MapTest;
use PostgreSQL::Test::Utils;
use Test::More;

use Digest::MD5 'md5_hex';

my $server = new_map_server('map_damage');

# If these change, indexes of released versions lose rows: give the format a new version.
my %digests = (
	'1.1' => { pinned_grown => 'd069c75fc45f69f2fdc48b5df6df2e57', pinned_built => '1684b572febd2fec45084c1a82e03815' },
	'1.2' => { pinned_grown => '126eb5d34049ef10f0f354414fbcc04f', pinned_built => 'f2ba6e50a0322e10909e3e440b3498a3' });
for my $version (sort keys %digests)
{
	query($server, "DROP TABLE IF EXISTS pinned; DROP EXTENSION bloomfilter; CREATE EXTENSION bloomfilter VERSION '$version';" . q{
		CREATE TABLE pinned (k bigint, s text, id uuid, a int[], d jsonb, pad name[] DEFAULT array_fill(''::name, '{7}')) WITH (fillfactor = 10);
		CREATE INDEX pinned_grown ON pinned USING bloommap (k, s, id, a, d);
		INSERT INTO pinned SELECT i, i % 2, md5(i::text)::uuid, ARRAY[i, 0], jsonb_build_object('a', ARRAY[i], 'b', i || '', 'c', i > 9, 'd', NULL)
		FROM generate_series(1, 200) i;
		CREATE INDEX pinned_built ON pinned USING bloommap (k, s, id, a, d);
		CHECKPOINT;
	});
	for my $index (qw(pinned_grown pinned_built))
	{
	  SKIP:
		{
			skip 'the digests are of a little-endian, 64-bit machine', 1 if pack('L!', 1) ne pack('Q<', 1);
			open my $file, '<:raw', relation_path($server, $index) or die $!;
			local $/ = \8192;
			is(md5_hex(map { substr $_, 24 } <$file>), $digests{$version}{$index}, "$index has the bytes of release $version");
			close $file;
		}
	}
}

query($server, 'CREATE TABLE t AS SELECT generate_series(1, 1000) AS k; CREATE INDEX t_map ON t USING bloommap (k)');

sub overwrite
{
	my ($offset, $bytes) = @_;
	return sub {
		seek $_[0], $offset, 0;
		print { $_[0] } $bytes;
	};
}

my @faults = (
	[ 'an unknown version' => overwrite(28, pack 'L', 3) ],
	[ 'a changed layer' => overwrite(24 + 376 + 12, pack 'L', 20) ],
	[ 'a zeroed metapage' => overwrite(0, "\0" x 8192) ],
	[ 'a zeroed bit page' => overwrite(8192, "\0" x 8192) ],
	[ 'a misplaced bit page' => overwrite(8192 + 28, pack 'L', 9) ],
	[ 'a few zeroed bytes' => overwrite(8192 + 4000, "\0" x 8) ],
	[ 'a page zeroed after its number' => overwrite(8192 + 32, "\0" x 8160) ],
	[ 'a narrowed range of offsets' => overwrite(8192 + 38, pack 'S', 1) ],
	[ 'a truncated file' => sub { truncate $_[0], 8192 } ]);

for my $fault (@faults)
{
	my ($name, $inflict) = @$fault;
	my $path = relation_path($server, 't_map');

	$server->stop;
	open my $file, '+<:raw', $path or die "$path: $!";
	$inflict->($file);
	close $file;
	$server->start;

	# An insert may succeed, but must not cover the damage up.
	failure($server, 'INSERT INTO t VALUES (0)');
	like(failure($server, $_), qr/ERROR.*REINDEX INDEX on "t_map"/s, "$name fails $_") for 'SELECT * FROM t WHERE k = 999', q{SELECT bf_map_info('t_map')};
	my $advice = query($server, q{SELECT advice FROM bf_stat_indexes WHERE index = 't_map'::regclass});
	like($advice, qr/damaged/, 'the view says so');
	query($server, $advice =~ s/.*run //r);
	is(query($server, q{SELECT missed('t', 10), advice FROM bloommap_stat('t_map')}), '0|', 'and its command mends it');
}

done_testing();
