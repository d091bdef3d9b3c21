SET enable_seqscan = off;
DO $$
DECLARE
    query text := $q$SELECT * FROM located WHERE i = 7 AND day = '2000-01-08' AND moment = to_timestamp(7) AND bytes = int4send(7)
        AND x = '7'::xid AND code = '7' AND pair = '(7,7)'::located_pair AND moods @> '{glad}' AND flags @> '{t}' AND body @> '{"n": 7}'$q$;
    plan text;
BEGIN
    INSERT INTO located SELECT * FROM located WHERE i + 0 = 7;
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT YAML) ' || query INTO plan;
    ASSERT plan ~ 'located_map' AND plan ~ 'Actual Rows: 2\M', 'the bloommap lost a row';
END $$;
