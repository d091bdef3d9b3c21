-- What the files here hold. test/tap/released_1_0.pl makes the same tables, and swaps the index files in.
CREATE TABLE numbers (k bigint);
CREATE INDEX numbers_bf ON numbers USING bloomfilter (k) WITH (capacity = 1);
INSERT INTO numbers SELECT generate_series(1, 60000);

CREATE TABLE pairs (a int, b text);
CREATE INDEX pairs_bf ON pairs USING bloomfilter (a, b) WITH (capacity = 1, fpr = 1e-6);
INSERT INTO pairs SELECT i % 7, 'user' || i FROM generate_series(1, 3000) i;

CREATE VIEW fresh_values AS
SELECT kind AS name, bf_agg('user' || i, 1000, 0.01, kind) AS f
FROM unnest('{blocked,classic,counting,scalable}'::text[]) kind, generate_series(1, 1000) i GROUP BY 1
UNION ALL
SELECT 'grown', bf_add_all(bf_create(100, 0.01, 'scalable'), array_agg('user' || i)) FROM generate_series(1, 1000) i;
