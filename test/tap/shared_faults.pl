# Shared filters under forged rows, a wrong clock, a full disk, cancels and damage.
# On the newest version too.
use strict;
use warnings;

use BloomTest;
use IPC::Run;
use PostgreSQL::Test::Utils;
use Test::More;

my $server = new_server('faults', 'jit = off', 'wal_level = logical');
my $sealer = PostgreSQL::Test::Utils::tempdir . '/seal_rows';
system_or_bail('cc', '-Isrc', '-o', $sealer, 'test/unit/seal_rows.c', 'src/core/hash.c');

# From the bytes of rows without their checksums, to a list of SQL literals with them.
sub sealed
{
	my $lines = join '', map { unpack('H*', $_) . "\n" } @_;
	IPC::Run::run([$sealer], \$lines, \my $rows) or die 'cannot seal';
	return join ',', map { "'\\x$_'::bytea" } split ' ', $rows;
}

# A row with the bits of key 1, and one that lists key 3.
my ($row, $list) = map { substr pack('H*', $_), 0, -8 } split /\n/, query($server, q{
	SELECT bf_shared_add(bf_create_shared('f', 'int', 10, expire_after => '1 hour'), 1) \gset
	VACUUM f;
	SELECT bf_shared_add('f', 3) \gset
	SELECT encode(bytes, 'hex') FROM f});

# Each bit of the headers in turn, but those that would make the filter gigabytes long; then each of the listed key.
sub flipped
{
	my ($bytes, $bit) = @_;
	vec($bytes, $bit, 1) ^= 1;
	return $bytes;
}
my @bits = grep { ($_ >> 3) !~ /^(17|18|19|81|82|83)$/ } 0 .. 98 * 8 - 1;
my $rows = sealed((map { flipped($row, $_), flipped($list, $_) } @bits),
	(map { $row, flipped($list, $_) } 98 * 8 .. 107 * 8 - 1), map { $row, substr $list, 0, $_ } 0 .. 106);
is(query($server, qq{
	CREATE FUNCTION restore(first bytea, second bytea) RETURNS text LANGUAGE plpgsql AS \$\$
	BEGIN
		TRUNCATE f;
		INSERT INTO f VALUES (0, first), (1, second);
		PERFORM bf_shared_info('f'), bf_shared_snapshot('f')::bytea::bloomfilter, bf_shared_add('f', 2), bf_shared_rotate('f');
		RETURN CASE WHEN bf_shared_contains('f', 2) THEN 'usable' ELSE 'lost' END;
	EXCEPTION WHEN OTHERS THEN
		RETURN SQLSTATE;
	END \$\$;
	SELECT string_agg(DISTINCT restore(rows[i], rows[i + 1]), ' ')
	FROM (SELECT ARRAY[$rows] AS rows OFFSET 0) forged, generate_series(1, cardinality(rows), 2) i}),
	'22P03 42804 55000 usable', 'a forged row is refused, or gives a filter that works');

# A generation that started tomorrow, as when the clock has since jumped back.
my @tomorrow = ($row, $list);
for my $bytes (@tomorrow)
{
	substr($bytes, $_, 8) = pack 'q<', 86400e6 + unpack 'q<', substr $bytes, $_, 8 for 32, 40;
}
is(query($server, 'TRUNCATE f; INSERT INTO f SELECT n - 1, bytes FROM unnest(ARRAY[' . sealed(@tomorrow) . q{]) WITH ORDINALITY u(bytes, n);
	SELECT bf_shared_add_many('f', ARRAY[1, 2]), bf_shared_rotate('f'), bf_shared_contains_many('f', ARRAY[1, 2])}),
	'{f,t}||{t,t}', 'a clock that jumps back loses no key');

# The second layer of this filter, which key 101 needs once it is folded, takes 56 MB.
sub about_to_grow
{
	query($server, q{
		DROP TABLE IF EXISTS big;
		SELECT bf_shared_add_many(bf_create_shared('big', 'int', 100, 0.01, grows => false), ARRAY(SELECT generate_series(1, 100))) IS NULL;
		VACUUM big;
		ALTER TABLE big ALTER options SET DEFAULT 'key=exact number; capacity=30000000; fpr=0.01';
		SELECT bf_shared_add('big', 101)});
	return;
}
my $known = q{SELECT count(*), pg_relation_size('big') > 50e6 FROM generate_series(1, 101) i WHERE bf_shared_contains('big', i)};

SKIP:
{
	skip 'no prlimit', 4 unless run_log([ 'sh', '-c', 'command -v prlimit' ]);
	about_to_grow();
	like(failure($server, q{
		SELECT pg_backend_pid() AS pid \gset
		\setenv BACKEND :pid
		\! prlimit --pid $BACKEND --fsize=20001000
		VACUUM big}), qr/could not extend file/, 'the disk fills up during growth');
	is(query($server, $known), '101|f', 'that loses nothing');
	is(query($server, q{SELECT age(relfrozenxid) FROM pg_class WHERE oid = 'big'::regclass}), 0, 'nor holds back relfrozenxid');
	crash($server);
	is(query($server, "VACUUM big; $known"), '101|t', 'and growth goes on when there is room');
}

about_to_grow();
my $cancels = 0;
$cancels++ while $cancels < 500 && failure($server, 'SET statement_timeout = 20; VACUUM big') =~ /statement timeout/;
ok($cancels > 0 && $cancels < 500, "growth gets done although it is cancelled $cancels times");
is(query($server, $known), '101|t', 'with every key');

sub overwrite
{
	my ($filter, $offset, $bytes) = @_;
	my $path = $server->data_dir . '/' . query($server, "SELECT pg_relation_filepath('$filter')");

	$server->stop;
	open my $file, '+<:raw', $path or die $!;
	seek $file, $offset, 0;
	print $file $bytes;
	close $file;
	$server->start;
	return;
}

# As when a crash came between making the first page and writing it. A standby does not have that page.
query($server, q{DROP TABLE big; SELECT bf_create_shared('small', 'int', 10)});
my $standby = new_standby($server);
$server->append_conf('postgresql.conf', 'full_page_writes = off');
overwrite('small', 0, "\0" x 8192);
is(query($server, q{SELECT bf_shared_contains('small', 1), bf_shared_add('small', 1)}), 'f|t', 'one page of zeros is an empty filter');
$server->wait_for_catchup($standby);
is(query($standby, q{SELECT bf_shared_contains('small', 1)}), 't', 'whose first add a standby can replay');
$standby->stop;
crash($server);
is(query($server, q{SELECT bf_shared_contains('small', 1)}), 't', 'as can recovery');

my $advice = q{SELECT advice FROM bf_stat_shared WHERE filter = 'small'::regclass};

# The metapage, the bucket and the bits.
for my $page (0, 1, 2)
{
	query($server, q{VACUUM small; SELECT bf_shared_add('small', 2)});
	overwrite('small', $page * 8192, "\0" x 8192);
	like(failure($server, q{SELECT bf_shared_contains('small', 1)}), qr/shared filter "small" is damaged/, "a lost page $page is an error");
	is(failure($server, 'VACUUM ANALYZE small'), '', 'but not for VACUUM');
	my ($command) = query($server, $advice) =~ /damaged.*: run (.*)/;
	is(query($server, "$command SELECT bf_shared_add('small', 1); $advice"), "t\n", 'the advice mends it');
}

# A subscriber takes its first copy over such a connection.
$server->psql('postgres', 'COPY small TO STDOUT', replication => 'database', stdout => \my $copy, stderr => \my $messages);
like($messages, qr/"small" is in a publication/, 'a subscriber is warned');

# With wal_level = minimal, a new filter is synced at commit and not logged.
$server->append_conf('postgresql.conf', "wal_level = minimal\nmax_wal_senders = 0\nwal_skip_threshold = 0");
$server->restart;
query($server, q{BEGIN; TRUNCATE small; SELECT count(bf_shared_add('small', i)) FROM generate_series(1, 9000) i; COMMIT;
	SELECT bf_shared_add('small', 0)});
crash($server);
is(query($server, q{SELECT count(*) FROM generate_series(0, 9000) i WHERE bf_shared_contains('small', i)}), 9001, 'a filter that skipped WAL survives a crash');

done_testing();
