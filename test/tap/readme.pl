# Runs the code of the README.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $server = new_server('readme');

sub code_of
{
	return join '', shift =~ /^```sql\n(.*?)^```/msg;
}

query($server, 'CREATE DATABASE fresh');
like(query($server, code_of(slurp_file('README.md')), 'fresh'),
	qr/^seen\nt\|f\n.*Index Scan.*Rows Removed by Bloom Filter: 9\d{4}\n.*Scans Skipped: 1.*\nt\|f$/s, "the README's example");

done_testing();
