# Logical replication keeps a subscriber's index current, and carries values. A copy of a shared filter refuses to answer.
# On the newest version too.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $publisher = new_server('publisher', 'wal_level = logical');
my $subscriber = new_server('subscriber');
query($_, 'CREATE TABLE t (id int PRIMARY KEY, k text, f bloomfilter)') for $publisher, $subscriber;
query($_, q{SELECT bf_create_shared(name, 'int', 100) FROM unnest('{seen,empty,truncated}'::text[]) name}) for $publisher, $subscriber;
query($publisher, q{
	SELECT bf_shared_add('seen', 1);
	INSERT INTO t SELECT i, 'copied ' || i FROM generate_series(1, 1000) i;
	CREATE PUBLICATION everything FOR ALL TABLES;
});
my $source = $publisher->connstr('postgres') =~ s/'/''/gr;
query($subscriber, qq{
	CREATE INDEX t_bf ON t USING bloomfilter (k) WITH (capacity = 1);
	CREATE SUBSCRIPTION everything CONNECTION '$source' PUBLICATION everything WITH (binary);
});
$subscriber->wait_for_subscription_sync($publisher, 'everything');

query($publisher, q{
	INSERT INTO t SELECT i, 'inserted ' || i FROM generate_series(1001, 9000) i;
	UPDATE t SET k = 'updated', f = bf_add(bf_create(10000), 1) WHERE id = 1;
	SELECT bf_shared_add('seen', 2), bf_shared_add('empty', 2);
	TRUNCATE truncated;
	SELECT bf_shared_add('truncated', 2);
	DELETE FROM t WHERE id = 2;
});
$publisher->wait_for_catchup('everything');
is(query($subscriber, 'SELECT count(*) FROM t'), 8999, 'the rows arrived');
is(lost_keys($subscriber, 't'), 0, 'their keys are in the index');
is(query($subscriber, q{SELECT f @> 1 FROM t WHERE k = 'updated'}), 't', 'a value arrived whole');

sub refuses
{
	my ($filter, $when) = @_;
	like(failure($subscriber, "\\set VERBOSITY verbose\nSELECT bf_shared_$_"), qr/55000: .* copy made by logical replication.*HINT: +At cut-over/s, "$when: $_")
	  for "contains('$filter', 2)", "add('$filter', 2)", "snapshot('$filter')";
	return;
}
refuses($_, 'subscribed') for qw(seen empty);
query($subscriber, 'TRUNCATE seen');
refuses('seen', 'emptied');
query($subscriber, q{
	DROP SUBSCRIPTION everything;
	VACUUM FULL empty;
	INSERT INTO seen TABLE empty;
});
refuses($_, 'no longer subscribed') for qw(empty truncated);
refuses('seen', 'a copy of the copy');

system_or_bail('pg_dump', '--data-only', '--table=seen', '-f', $publisher->basedir . '/seen.sql', $publisher->connstr('postgres'));
is(query($subscriber, "TRUNCATE seen;\n\\o /dev/null\n\\i " . $publisher->basedir . "/seen.sql\n\\o\nSELECT public.bf_shared_contains_many('public.seen', ARRAY[1, 2, 3])"),
	'{t,t,f}', 'following the hint gives a filter with every key');

done_testing();
