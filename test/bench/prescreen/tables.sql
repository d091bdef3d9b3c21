-- Tables for short look-ups. Each baseline is a copy with no filter.
SELECT format('CREATE TABLE %s (day int, k bigint) PARTITION BY LIST (day)', name) FROM unnest('{parts,parts_bf}'::text[]) name \gexec
SELECT format('CREATE TABLE %s_%s PARTITION OF %1$s FOR VALUES IN (%2$s)', name, day)
FROM unnest('{parts,parts_bf}'::text[]) name, generate_series(0, 199) day \gexec
INSERT INTO parts SELECT abs(present(i) / 2 % 200), 2 * i FROM generate_series(1, 1000000) i;
INSERT INTO parts SELECT generate_series(0, 199), 0;
INSERT INTO parts_bf TABLE parts;
CREATE TABLE hot AS SELECT k, k::text AS payload FROM ids;
CREATE TABLE hot_bf AS TABLE hot;
SELECT format('CREATE INDEX ON %s (k)', name) FROM unnest('{parts,parts_bf,hot,hot_bf}'::text[]) name \gexec
SELECT format('CREATE INDEX ON %s_bf USING bloomfilter (k)', name) FROM unnest('{parts,hot}'::text[]) name \gexec
CREATE TABLE outer_keys AS SELECT abs(absent(i) % 2000000) AS k FROM generate_series(1, 5000) i;
VACUUM (FREEZE, ANALYZE) parts, parts_bf, hot, hot_bf, outer_keys;
CHECKPOINT;

CREATE PROCEDURE look_up(work text, goal text, name text, sample text, keys int,
                         rounds int DEFAULT 31, columns text DEFAULT '*') LANGUAGE plpgsql AS $$
DECLARE
    statement text := each_key(format('(SELECT %s[:%s] FROM samples)', sample, keys), 'PERFORM ' || columns || ' FROM %s WHERE k = key');
BEGIN
    CALL duel(work, 'no filter', goal, format(statement, name || '_bf'), format(statement, name), keys, rounds => rounds);
END $$;
