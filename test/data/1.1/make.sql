-- What the files here hold. test/tap/released_1_1.pl makes the same relations, and swaps the files in.

-- Two rows to a page, so that a crowded key spans more than one window of 2,048 pages.
CREATE TABLE built (id int, crowded int, tags text[], doc jsonb, padding text) WITH (fillfactor = 10);
CREATE TABLE grown (LIKE built) WITH (fillfactor = 10);
CREATE INDEX grown_map ON grown USING bloommap (id, crowded, tags, doc) WITH (fpr = 0.001);
INSERT INTO built
SELECT nullif(i, 77), i / 2 % 3, ARRAY['tag' || i, 'common' || i % 5], jsonb_build_object('n', i, 'kind', i % 2), repeat('x', 240)
FROM generate_series(1, 5000) i;
INSERT INTO grown SELECT * FROM built;
CREATE INDEX built_map ON built USING bloommap (id, crowded, tags, doc) WITH (fpr = 0.001);

SELECT bf_create_shared('shared_grown', 'bigint', 1000, 0.01);
SELECT count(bf_shared_add('shared_grown', i)) FROM generate_series(1, 20000) i;

-- Keys 1 to 1000 are forgotten, and their pages used again.
SELECT bf_create_shared('shared_rotated', 'bigint', 2000, 0.01, generations => 3);
DO $$
BEGIN
    FOR generation IN 0..3 LOOP
        PERFORM bf_shared_rotate('shared_rotated') WHERE generation > 0;
        PERFORM bf_shared_add('shared_rotated', 1000 * generation + i) FROM generate_series(1, 1000) i;
    END LOOP;
END $$;

SELECT bf_create_shared('shared_fixed', 'text', 5000, 0.001, expire_after => '99 years', grows => false);
SELECT count(bf_shared_add('shared_fixed', 'key' || i)) FROM generate_series(1, 4000) i;

SELECT bf_create_shared('shared_empty', 'uuid', 1000, 0.01);
