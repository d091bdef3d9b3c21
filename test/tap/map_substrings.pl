# LIKE and ILIKE through a bloommap give the rows of a sequential scan, in many encodings and collations.
# On every version.
use strict;
use warnings;

use BloomTest;
use MapTest;
use PostgreSQL::Test::Utils;
use Test::More;

# Few machines have these locales of libc, so they are compiled here if their sources are installed.
my $locales = PostgreSQL::Test::Utils::tempdir;
system("localedef -i ${\ s/\./ -f /r} $locales/$_ >/dev/null 2>&1") for qw(tr_TR.UTF-8 tr_TR.ISO-8859-9 el_GR.ISO-8859-7 ko_KR.EUC-KR);
$ENV{LOCPATH} = "$locales:/usr/lib/locale";
$ENV{PGCLIENTENCODING} = 'UTF8';
my $server = new_map_server('map_substrings');

my @ascii = ('GET /api/Items?id=4711', '100% sure_of\\it, KIWI', 'Mississippi IS missing', 'aaaaaaaaaaaaaaaaAAAA', 'tiny');
my @turkish = ('Diyarbakır ışıkları', 'DİYARBAKIR IŞIKLARI', 'DIYARBAKIR isiklari', 'Crème BRÛLÉE à Zürich');
my @greek = ('ΟΔΥΣΣΕΥΣ ΚΑΙ ΣΙΣΥΦΟΣ', 'οδυσσευς και σισυφος', 'ΟΔΥΣΣΕΥΣΚΑΙσισυφοσ');
my @korean = ('서울특별시 종로구 세종대로', 'Ｓｅｏｕｌ ＣＩＴＹ 시청 Ⅳ');

# With the Kelvin sign, letters whose other case is longer or shorter, and combining marks that change how an I is lowered.
my @unicode = (@turkish, @greek, @korean, '🙂 ok 🙃🙃 Done 𐐀𐐨', "\xE2\x84\xAAelvin 273 kelvin", 'STRAẞE straße Ⱥⱥ ǅungla',
	"DI\xCC\x87YARBAKI\xCC\x87R di\xCC\x87yar", "VI\xCC\x80LNIJ\xCC\x81US Ìr Į\xCC\x81vairus");
my %texts = (UTF8 => \@unicode, LATIN5 => \@turkish, ISO_8859_7 => \@greek, EUC_KR => [ @korean, $greek[0] ], SQL_ASCII => []);

for my $encoding (sort keys %texts)
{
	query($server, "CREATE DATABASE \"$encoding\" ENCODING $encoding TEMPLATE template0");
	query($server, q{
		CREATE EXTENSION bloomfilter;
		CREATE TABLE samples (s text);
		INSERT INTO samples VALUES } . join(', ', map { "('$_')" } @ascii, @{ $texts{$encoding} }) . q{;

		-- How many pairs of a row and a pattern differ from those of a sequential scan, how many there are, and the share of pages read.
		CREATE FUNCTION compare(operator text, OUT wrong bigint, OUT pairs bigint, OUT share float8) LANGUAGE plpgsql AS $$
		DECLARE
			join_query text := 'SELECT p, t.ctid AS tid FROM patterns, LATERAL (SELECT ctid FROM t WHERE %s ' || operator || ' p OFFSET 0) t';
			before bigint := pg_stat_get_xact_blocks_fetched('t'::regclass);
			scans bigint := pg_stat_get_xact_numscans('t_map'::regclass);
		BEGIN
			EXECUTE 'CREATE TEMP TABLE found AS ' || format(join_query, 's');
			scans := pg_stat_get_xact_numscans('t_map'::regclass) - scans;
			ASSERT scans = (SELECT count(*) FROM patterns), 'the index was not used';

			-- The page of a row that is found is read a second time.
			share := (pg_stat_get_xact_blocks_fetched('t'::regclass) - before - (SELECT count(*) FROM found)) / (scans * pg_relation_size('t') / 8192.0);
			EXECUTE 'CREATE TEMP TABLE expected AS ' || format(join_query, $s$s || ''$s$);
			SELECT count(*) INTO pairs FROM expected;
			SELECT count(*) INTO wrong FROM ((TABLE found EXCEPT ALL TABLE expected) UNION ALL (TABLE expected EXCEPT ALL TABLE found)) d;
			DROP TABLE found, expected;
		END $$;
	}, $encoding);
}

# Each row has a page of its own. Half are built into the index, and half inserted.
sub create_table
{
	return q{
		DROP TABLE IF EXISTS t;
		CREATE TABLE t (s text COLLATE tried, pad name[] DEFAULT array_fill(''::name, '{7}')) WITH (fillfactor = 10);
		INSERT INTO t SELECT s FROM samples WHERE hashtext(s) % 2 = 0;
		CREATE INDEX t_map ON t USING bloommap (s text_like_ops);
		INSERT INTO t SELECT s FROM samples WHERE hashtext(s) % 2 <> 0;};
}

sub try_collation
{
	my ($encoding, $definition, $refusal) = @_;
	my $name = "$encoding, $definition";
  SKIP:
	{
		skip "this server has no $name", 1
		  if failure($server, "SET client_min_messages = error; DROP COLLATION IF EXISTS tried CASCADE; CREATE COLLATION tried ($definition)", $encoding);
		return like(failure($server, create_table(), $encoding), $refusal, "$name is refused") if $refusal;

		# Every part of every row, in some letter case, and with a wildcard or an escape at some place.
		is(query($server, create_table() . q{
			SELECT setseed(0.22) \gset
			CREATE TEMP TABLE cuts AS
			SELECT (ARRAY[part, upper(part), lower(part), initcap(part)])[1 + floor(random() * 4)] AS part, floor(random() * size)::int AS place
			FROM t, generate_series(1, length(s)) start, generate_series(1, length(s) - start + 1) size, substr(s, start, size) part;
			CREATE FUNCTION pg_temp.escaped(text) RETURNS text LANGUAGE sql AS $$ SELECT replace(replace(replace($1, '\', '\\\\'), '%', '\%'), '_', '\_') $$;
			CREATE TEMP TABLE patterns AS
			SELECT '%' || pg_temp.escaped(left(part, place)) || (ARRAY[c, c, c, '_', '%', '\' || right(c, 1)])[1 + floor(random() * 6)] ||
				   pg_temp.escaped(substr(part, place + 2)) || '%' AS p
			FROM cuts, pg_temp.escaped(substr(part, place + 1, 1)) c;
			SELECT wrong, pairs > 300, share < 0.85 FROM unnest('{LIKE,ILIKE}'::text[]) operator, compare(operator);

			TRUNCATE patterns;
			INSERT INTO patterns SELECT left(s, generate_series(0, length(s))) FROM t;
			SELECT wrong, pairs > 4, share < 0.85 FROM unnest('{^@,=}'::text[]) operator, compare(operator);
		}, $encoding), join("\n", ('0|t|t') x 4), $name);
	}
	return;
}

try_collation($_, q{locale = 'C'}) for sort keys %texts;
try_collation('UTF8', "locale = '$_'") for 'C.UTF-8', 'tr_TR.UTF-8';
try_collation('LATIN5', q{locale = 'tr_TR.ISO-8859-9'});
try_collation('ISO_8859_7', q{locale = 'el_GR.ISO-8859-7'});
try_collation('EUC_KR', q{locale = 'ko_KR.EUC-KR'});
try_collation('UTF8', "provider = icu, locale = '$_'") for qw(und tr lt);
try_collation('LATIN5', "provider = icu, locale = '$_'") for qw(und tr);
try_collation($_, q{provider = icu, locale = 'und'}, qr/does not support collation "tried".*depends on their neighbours/s) for qw(ISO_8859_7 EUC_KR);
try_collation('UTF8', q{provider = icu, locale = 'und', deterministic = false}, qr/does not support collation "tried".*nondeterministic/s);
my $version = query($server, 'SHOW server_version_num');
try_collation('UTF8', q{provider = builtin, locale = 'C.UTF-8'}) if $version >= 170000;
try_collation('UTF8', q{provider = builtin, locale = 'PG_UNICODE_FAST'}) if $version >= 180000;

# Unsigned arithmetic modulo 2^64.
sub plus    { my ($x, $y) = @_; return ~0 & do { use integer; $x + $y } }
sub product { my ($x, $y) = @_; return ~0 & do { use integer; $x * $y } }
sub hex64   { return unpack 'Q>', pack 'H16', sprintf '%016s', shift }

sub mix
{
	my $x = plus(shift, hex64('9e3779b97f4a7c15'));
	$x = product($x ^ $x >> 30, hex64('bf58476d1ce4e5b9'));
	$x = product($x ^ $x >> 27, hex64('94d049bb133111eb'));
	return $x ^ $x >> 31;
}

# The bits of an index at the default rate whose first column has these pieces on heap page 0.
sub bits_of
{
	my $bits = "\0" x 8128;
	for my $piece (@_)
	{
		my $hash = product(plus(hex64($piece), hex64('9e3779b97f4a7c15')), hex64('bf58476d1ce4e5b9'));
		my $key = mix(plus($hash ^ $hash >> 29, hex64('d6e8feb86659fd93'))) & ~0xFFFF;
		vec($bits, 8 * ($_ * 8128 >> 16) + ($key >> 16 & 7), 1) = 1 for unpack 'S<8', pack 'Q<2', mix(plus($key, 4)), mix(plus($key, 8));
	}
	return $bits;
}

SKIP:
{
	skip 'no C.UTF-8 locale', 3 if failure($server, q{CREATE COLLATION tried (locale = 'C.UTF-8')});

	# If this fails, indexes of released versions lose rows.
	my @pinned = map { [ split /\t/ ] } split /\n/, slurp_file('test/data/pieces.tsv');
	query($server, join('', map { "
		CREATE TABLE pinned_$_ AS SELECT '$pinned[$_][0]' COLLATE tried AS s;
		CREATE INDEX pinned_map_$_ ON pinned_$_ USING bloommap (s text_like_ops);" } keys @pinned) . 'CHECKPOINT');
	is(join('; ', map { $pinned[$_][0] } grep { substr(slurp_file(relation_path($server, "pinned_map_$_")), -8128) ne bits_of(split ' ', $pinned[$_][1]) } keys @pinned),
		'', 'texts are filed under their pinned pieces');

	# As an upgrade of the library would.
	query($server, q{UPDATE pg_collation SET collcollate = 'C', collctype = 'C' WHERE collname = 'tried'});
	my $search = q{SELECT count(*) FROM pinned_5 WHERE s LIKE '%ΟΔΥΣΣΕΥΣ%'};
	like(failure($server, $search) . failure($server, q{INSERT INTO pinned_5 VALUES ('new')}), qr/(folds letter case differently.*REINDEX.*){2}/s,
		'a change of the folding is an error');
	is(query($server, "REINDEX TABLE pinned_5; $search"), 1, 'until the index is rebuilt');
}

done_testing();
