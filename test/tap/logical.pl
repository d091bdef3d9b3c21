# Logical replication keeps a subscriber's index current, and carries values.
# On the newest version too.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $publisher = new_server('publisher', 'wal_level = logical');
my $subscriber = new_server('subscriber');
query($_, 'CREATE TABLE t (id int PRIMARY KEY, k text, f bloomfilter)') for $publisher, $subscriber;
query($publisher, q{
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
	DELETE FROM t WHERE id = 2;
});
$publisher->wait_for_catchup('everything');
is(query($subscriber, 'SELECT count(*) FROM t'), 8999, 'the rows arrived');
is(lost_keys($subscriber, 't'), 0, 'their keys are in the index');
is(query($subscriber, q{SELECT f @> 1 FROM t WHERE k = 'updated'}), 't', 'a value arrived whole');

done_testing();
