# Connections that add the same keys at once, singly and in batches, while filters grow, rotate and are vacuumed.
# On the newest version too.
use strict;
use warnings;

use BloomTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $server = new_server('race', 'jit = off', 'work_mem = 64MB', 'synchronous_commit = off');
query($server, q{
	SELECT bf_create_shared('growing', 'int', 1, 0.01), bf_create_shared('rotating', 'int', 1, 1e-6, generations => 6);
	CREATE SEQUENCE growing_turns MINVALUE 0;
	CREATE SEQUENCE rotating_turns MINVALUE 0;
	CREATE SEQUENCE rotations;
	CREATE UNLOGGED TABLE told (filter regclass, keys int[], first_rotation bigint, last_rotation bigint);

	-- Four turns in a row have the same keys. The second of them may rotate first.
	CREATE PROCEDURE race(filter regclass) LANGUAGE plpgsql AS $$
	DECLARE
		turn int := nextval(filter || '_turns');
		keys int[] := ARRAY(SELECT generate_series(turn / 4 * 2000, turn / 4 * 2000 + 1999));
		first_rotation bigint := (SELECT last_value FROM rotations);
		answers bool[];
	BEGIN
		IF filter = 'rotating'::regclass AND turn % 4 = 1 AND random() < 0.7 THEN
			PERFORM nextval('rotations'), bf_shared_rotate(filter);
		END IF;
		COMMIT;
		IF random() < 0.9 THEN
			answers := bf_shared_add_many(filter, keys);
		ELSE
			FOR i IN 1..2000 LOOP
				answers[i] := bf_shared_add(filter, keys[i]);
				COMMIT;
			END LOOP;
		END IF;
		INSERT INTO told SELECT filter, array_agg(key), first_rotation, (SELECT last_value FROM rotations)
		FROM unnest(keys, answers) u(key, is_new) WHERE is_new;
	END $$;

	-- Across several rotations, a key may rightly be new again.
	CREATE VIEW outcome AS
	SELECT filter, count(*) AS keys, count(*) FILTER (WHERE times > 1 AND rotations < 3) AS twice
	FROM (SELECT filter, count(*) AS times, max(last_rotation) - min(first_rotation) AS rotations
	      FROM told, unnest(keys) key GROUP BY filter, key) per_key
	GROUP BY filter;
});

for my $filter (qw(growing rotating))
{
	$server->pgbench('--no-vacuum --client=4 --jobs=4 --transactions=120',
		0, [qr{processed: 480/480}], [qr/^$/], "racing on $filter", { $filter => qq{
			CALL race('$filter');
			\\if random(1, 20) = 1
				VACUUM $filter;
			\\endif
		} });
	my ($keys, $twice) = split /\|/, query($server, "SELECT keys, twice FROM outcome WHERE filter = '$filter'::regclass");

	is($twice, 0, "$filter: no key is new twice");
	cmp_ok(240000 - $keys, '<=', $filter eq 'growing' ? 2400 : 3, "$filter: all are new once, but for false positives");
	is(query($server, "SELECT keys_added FROM bf_shared_info('growing')"), $keys, 'and are counted') if $filter eq 'growing';
}
cmp_ok(query($server, 'SELECT last_value FROM rotations'), '>', 50, 'there were many rotations');

my $present = q{SELECT count(*) FROM unnest(bf_shared_contains_many('growing', ARRAY(SELECT generate_series(%d, %d)))) hit WHERE hit};
is(query($server, sprintf $present, 0, 239999), 240000, 'no key is lost');
cmp_ok(query($server, sprintf $present, -200000, -1), '<', 2000, 'the rate holds');

# A key that is renewed in every generation is never absent, though its pages are used again.
query($server, q{
	SELECT bf_create_shared('renewed', 'int', 3000, generations => 2);
	CREATE FUNCTION core() RETURNS int[] LANGUAGE sql IMMUTABLE AS 'SELECT ARRAY(SELECT generate_series(1, 3000))';
	SELECT bf_shared_add_many('renewed', core()) IS NULL;
});
$server->pgbench('--no-vacuum --client=4 --jobs=4 --transactions=300', 0, [qr{processed: 1200/1200}], [qr/^$/],
	'probes find renewed keys during rotation', { renew => q{
		\if :client_id = 0
			SELECT bf_shared_rotate('renewed'), bf_shared_add_many('renewed', core()) IS NULL;
			\if random(1, 3) = 1
				VACUUM (TRUNCATE off) renewed;
			\endif
		\else
			SELECT 1 / (true = ALL (bf_shared_contains_many('renewed', core())))::int;
		\endif
	} });

# A filter that must not grow takes exactly its capacity, although some adds are rolled back.
query($server, q{
	SELECT bf_create_shared('fixed', 'int', 1500, 1e-9, grows => false);
	CREATE SEQUENCE fixed_keys;
	CREATE TABLE taken (key bigint);
	CREATE PROCEDURE fill() LANGUAGE plpgsql AS $$
	BEGIN
		INSERT INTO taken SELECT key FROM nextval('fixed_keys') key WHERE bf_shared_add('fixed', key);
		IF random() < 0.2 THEN RAISE program_limit_exceeded; END IF;
	EXCEPTION WHEN program_limit_exceeded THEN
	END $$;
});
$server->pgbench('--no-vacuum --client=4 --jobs=4 --transactions=600', 0, [qr{processed: 2400/2400}], [qr/^$/],
	'racing to fill a filter', { fill => 'CALL fill()' });
is(query($server, q{SELECT count(*), (bf_shared_info('fixed')).keys_added FROM taken}), '1500|1500', 'it has its capacity');

for my $filter (qw(growing rotating))
{
	my $advice = "SELECT advice FROM bf_stat_shared WHERE filter = '$filter'::regclass";
	my $fill = "SELECT bf_shared_add_many('$filter', ARRAY(SELECT generate_series(-300000, -1))) IS NULL; VACUUM $filter";

	query($server, $fill);
	my ($command) = query($server, $advice) =~ /many layers.*: run (.*)/;

	ok($command, "$filter is said to have many layers");
	query($server, $command);
	query($server, "SELECT bf_shared_rotate('rotating')");
	query($server, $fill);
	is(query($server, $advice), '', 'and no longer once the advice is followed');
}

done_testing();
