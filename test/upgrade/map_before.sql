-- A bloommap on types whose hash functions have other names in later versions.
CREATE TYPE located_mood AS ENUM ('sad', 'glad');
CREATE TYPE located_pair AS (n numeric, s text);
CREATE TABLE located AS
SELECT i, date '2000-01-01' + i AS day, to_timestamp(i) AS moment, int4send(i) AS bytes, i::text::xid AS x, i::text::char(9) AS code,
       (i, i)::located_pair AS pair, ARRAY[CASE i WHEN 7 THEN 'glad' ELSE 'sad' END::located_mood] AS moods, ARRAY[i = 7] AS flags,
       jsonb_build_object('n', i) AS body
FROM generate_series(1, 5000) i;
CREATE INDEX located_map ON located USING bloommap (i, day, moment, bytes, x, code, pair, moods, flags, body);
