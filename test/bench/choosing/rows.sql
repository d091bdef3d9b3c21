-- Fills the tables of the recipes.
CREATE FUNCTION id(i bigint) RETURNS uuid LANGUAGE sql IMMUTABLE PARALLEL SAFE AS 'SELECT md5(i::text)::uuid';

ALTER TABLE events DROP CONSTRAINT events_pkey;
INSERT INTO events SELECT id(generate_series(1, 3000000));
ALTER TABLE events ADD PRIMARY KEY (id);

ALTER TABLE accounts DROP CONSTRAINT accounts_email_key;
INSERT INTO accounts SELECT 'user' || present(generate_series(1, 1000000)) || '@example.com';
ALTER TABLE accounts ADD UNIQUE (email);

INSERT INTO products SELECT FROM generate_series(1, 1000000);
INSERT INTO spans SELECT id, repeat('x', 60) FROM events LIMIT 2000000;
INSERT INTO stores SELECT i, i % 20 FROM generate_series(1, 1000) i;
INSERT INTO sales SELECT abs(present(i) / 2 % 1000) + 1, i % 7 FROM generate_series(1, 3000000) i;
