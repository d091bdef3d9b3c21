# Nothing is compiled for scans that a prescreen skips.
# On every version.
use strict;
use warnings;

use BloomTest;
use Test::More;

my $server = new_server('prescreen_jit', 'jit = on', 'jit_above_cost = 50', 'plan_cache_mode = force_generic_plan');
plan skip_all => 'this server has no JIT compiler' if query($server, 'SELECT pg_jit_available()') ne 't';

query($server, q{
	CREATE TABLE t AS SELECT 2 * i AS k, i AS j FROM generate_series(1, 5000) i;
	CREATE TABLE parts (k int, j int) PARTITION BY HASH (j);
	SELECT format('CREATE TABLE parts_%s PARTITION OF parts FOR VALUES WITH (MODULUS 3, REMAINDER %1$s)', i) FROM generate_series(0, 2) i \gexec
	INSERT INTO parts TABLE t;
	CREATE INDEX ON t USING bloomfilter (k);
	CREATE INDEX ON parts USING bloomfilter (k);
	ANALYZE t, parts;
});
my $session = session($server);
$session->query_safe('PREPARE look(int) AS SELECT sum(j + 1) FROM t WHERE k = $1');

# How many functions JIT made for a query.
sub compiled
{
	my ($sql) = @_;
	return $session->query_safe("EXPLAIN (ANALYZE) $sql") =~ /Functions: (\d+)/ ? $1 : 0;
}

is(compiled('EXECUTE look(1)'), 0, 'a cached plan is not compiled for an absent key');
ok(compiled('EXECUTE look(2)'), 'it is for a present one');
is(compiled('EXECUTE look(3)'), 0, 'and again not for the next absent one');
is(compiled($_), 0, "not compiled: $_")
  for 'SELECT count(*) FROM parts WHERE k = 1', 'SELECT j + 1 FROM parts WHERE k = 1', 'SELECT count(*) FROM parts WHERE k = 2',
  'SELECT 1 + (SELECT max(j) FROM t WHERE k = 1)', 'UPDATE t SET j = j + 1 WHERE k = 1';
ok(compiled('SELECT count(*) FROM parts WHERE k IN (2, 4, 6, 8, 10, 12)'), 'compiled when enough partitions are left');

my $union = 'SELECT j FROM t WHERE k = %d UNION ALL SELECT j FROM t WHERE j = 1';
cmp_ok(compiled(sprintf $union, 1), '<', compiled(sprintf $union, 2), 'where the rest is compiled, a skipped scan still is not');
is($session->query_safe('SELECT i, (SELECT j + 1 FROM t WHERE k = i) FROM generate_series(1, 2) i'),
	"1|\n2|2", 'a scan that is set up late can be compiled late');

$session->quit;
done_testing();
