-- Real input: Spanish words screened against English ones, and checked by an exact join.
CREATE TABLE english (word text);
CREATE TABLE spanish (word text);
\copy english FROM '/usr/share/dict/american-english-huge'
\copy spanish FROM '/usr/share/dict/spanish'
CREATE TABLE english_filter AS SELECT bf_agg(word) AS f FROM english;

CREATE TABLE words AS
SELECT (SELECT count(*) FROM english) AS english, count(*) AS spanish, count(*) FILTER (WHERE shared) AS shared,
       count(*) FILTER (WHERE shared AND NOT maybe) AS lost, count(*) FILTER (WHERE maybe AND NOT shared) AS false_positives,
       (SELECT length(f::bytea) FROM english_filter) AS bytes
FROM (SELECT e.word IS NOT NULL AS shared, (TABLE english_filter) @> s.word AS maybe
      FROM (SELECT DISTINCT word FROM spanish) s LEFT JOIN (SELECT DISTINCT word FROM english) e USING (word)) s;
DO $$ BEGIN ASSERT (SELECT lost = 0 AND false_positives < 0.011 * (spanish - shared) FROM words); END $$;

SELECT markdown($$
    SELECT english AS "English words", bytes AS "filter, bytes", spanish AS "Spanish words", shared AS "in both", lost,
           false_positives AS "false positives", 100.0 * false_positives / (spanish - shared) AS "rate, %" FROM words$$) \g words.md
