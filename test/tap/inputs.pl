# Damaged bytes, by every way in: an error, or a value on which every function works.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $server = new_server('inputs');
my $directory = PostgreSQL::Test::Utils::tempdir;
system_or_bail("test/unit/damaged_values > $directory/hex");

query($server, qq{
	CREATE TABLE damaged (hex text);
	COPY damaged FROM '$directory/hex';
	CREATE TABLE received (f bloomfilter);

	CREATE FUNCTION admit(way text, hex text) RETURNS bloomfilter LANGUAGE plpgsql AS \$\$
	DECLARE
		f bloomfilter;
	BEGIN
		IF way = 'text' THEN
			RETURN ('\\x' || hex)::bloomfilter;
		ELSIF way = 'cast' THEN
			RETURN decode(hex, 'hex')::bloomfilter;
		END IF;
		EXECUTE format('COPY (SELECT decode(%L, ''hex'')) TO ''$directory/copy'' (FORMAT binary)', hex);
		COPY received FROM '$directory/copy' (FORMAT binary);
		DELETE FROM received RETURNING received.f INTO f;
		RETURN f;
	EXCEPTION WHEN invalid_text_representation OR invalid_binary_representation THEN
		RETURN NULL;
	END \$\$;

	CREATE TABLE outcomes AS
	SELECT admit('text', hex) AS by_text, admit('cast', hex) AS by_cast, admit('copy', hex) AS by_copy FROM damaged;
});

is(query($server, 'SELECT count(*) FROM outcomes WHERE by_text IS DISTINCT FROM by_cast OR by_text IS DISTINCT FROM by_copy'),
	0, 'all three ways agree');
cmp_ok(query($server, 'SELECT count(*) FROM outcomes WHERE by_text IS NULL'), '>', 1000, 'most are refused');
cmp_ok(query($server, 'SELECT count(DISTINCT by_text::bytea) FROM outcomes'), '>', 20, 'some are other valid filters');

is(query($server, q{
	SELECT bool_and(CASE WHEN kind IS NULL THEN NOT f @> 1
		WHEN kind = 'static' THEN bf_screen(f, '{1,2,3,4,5}'::int[]) = '{1,2,3,4,5}' AND current_fpr BETWEEN 0 AND 1 ELSE
		bf_add(f, 99)::text::bloomfilter @> 99 AND bf_screen(bf_add_all(f, '{7,8}'::int[]), '{7,8}'::int[]) = '{7,8}'
		AND current_fpr BETWEEN 0 AND 1
		AND CASE kind WHEN 'scalable' THEN true ELSE (f | bf_add(f, 99)) @> 99 END
		AND CASE kind WHEN 'counting' THEN bf_remove(bf_add(f, 99), 99) = f WHEN 'scalable' THEN true ELSE (f & f) = f END
		AND CASE kind WHEN 'classic' THEN length(bf_to_guava(f)) > 6 WHEN 'parquet' THEN length(bf_to_parquet(f)) > 32 ELSE true END END)
	FROM (SELECT DISTINCT by_text AS f FROM outcomes WHERE by_text IS NOT NULL) s, bf_info(f)
	WHERE capacity IS NULL OR capacity < 1e9 OR layers > 0}), 't', 'every function works on those');

done_testing();
