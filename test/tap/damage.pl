# A damaged index says to REINDEX, and never hides a row.
# On the newest version too.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $server = new_server('damage');
disable_checksums($server);
query($server, q{
	CREATE TABLE t AS SELECT generate_series(1, 1000) AS k;
	CREATE INDEX t_bf ON t USING bloomfilter (k) WITH (capacity = 1000);
});

sub overwrite
{
	my ($offset, $bytes) = @_;
	return sub {
		seek $_[0], $offset, 0;
		print { $_[0] } $bytes;
	};
}

my @faults = (
	[ 'a wrong magic number' => overwrite(24, 'XXXX') ],
	[ 'an unknown version' => overwrite(28, pack 'L', 3) ],
	[ 'a changed layer' => overwrite(24 + 376 + 12, pack 'L', 5) ],
	[ 'a zeroed metapage' => overwrite(0, "\0" x 8192) ],
	[ 'a zeroed bit page' => overwrite(8192, "\0" x 8192) ],
	[ 'a misplaced bit page' => overwrite(8192 + 28, pack 'L', 9) ],
	[ 'a lost stamp' => overwrite(8192 + 56, "\0" x 8) ],
	[ 'a page of garbage' => overwrite(8192, "\xff" x 8192), 'unreadable' ],
	[ 'a truncated file' => sub { truncate $_[0], 8192 }, 'unreadable' ]);

for my $fault (@faults)
{
	my ($name, $inflict, $unreadable) = @$fault;
	my $path = $server->data_dir . '/' . query($server, q{SELECT pg_relation_filepath('t_bf')});

	$server->stop;
	open my $file, '+<:raw', $path or die "$path: $!";
	$inflict->($file);
	close $file;
	$server->start;

	like(failure($server, $_), qr/ERROR.*REINDEX/s, "$name fails $_")
	  for q{SELECT bf_index_contains('t_bf', 7)}, q{SELECT bf_index_info('t_bf')}, 'INSERT INTO t VALUES (0)';

	my (undef, $rows, $messages) = $server->psql('postgres', 'SELECT (SELECT k FROM t WHERE k = i) FROM generate_series(7, 8) i');
	if ($unreadable)
	{
		like($messages, qr/ERROR.*REINDEX/s, "$name fails a query, as in any index");
	}
	else
	{
		is($rows, "7\n8", "$name leaves a query its rows");
		is(scalar(() = $messages =~ /WARNING.*REINDEX/g), 1, 'with one warning');
		like(failure($server, 'VACUUM t'), qr/WARNING:  could not renew index "t_bf".*REINDEX/s, 'and VACUUM only warns');
	}
	query($server, 'REINDEX INDEX t_bf');
	is(lost_keys($server, 't'), 0, 'REINDEX mends it');
}

done_testing();
