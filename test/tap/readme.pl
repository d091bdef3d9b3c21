# Runs the code of the README.
# On every version.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $server = new_server('readme');

my $code = join '', slurp_file('README.md') =~ /^```sql\n(.*?)^```/msg;
my @stated = $code =~ /; +-- (.*)$/mg;

query($server, 'CREATE DATABASE fresh');
is(scalar @stated, 3, "the README's example states its results");
is(query($server, $code, 'fresh'), join("\n", @stated), 'and gives them');

done_testing();
