-- Traces of 20 neighbouring rows, in 14 partitions.
SET bench.area = 'queries';
CREATE TABLE spans (day int, trace uuid, trace_b uuid, pad text) PARTITION BY LIST (day);
SELECT format('CREATE TABLE spans_%s PARTITION OF spans FOR VALUES IN (%1$s)', day) FROM generate_series(0, 13) day \gexec
INSERT INTO spans SELECT t * 14::bigint / (:rows / 20), id, id, repeat('x', 77)
FROM generate_series(0, :rows / 20 - 1) t, random_id(t) id, generate_series(1, 20) ORDER BY t;
CREATE INDEX ON spans USING bloommap (trace);
CREATE INDEX ON spans (trace_b);
CREATE TABLE sought AS SELECT random_id(i * (:rows / 20000)) AS id FROM generate_series(0, 999) i;
VACUUM ANALYZE spans, sought;
CHECKPOINT;

SELECT format('SELECT count(pad) FROM spans WHERE trace%%s = ANY (%L)', array_agg(id)) AS list,
       'SELECT count(pad) FROM sought JOIN spans ON trace%s = id' AS join FROM sought \gset
CALL twins('1,000 traces in 14 partitions, as a list', 'at most 4', :'list');
CALL twins('the same, as a join', 'at most 4', :'join', rounds => 7);
CALL judge_plan('1,000 traces, as a list', format(:'list', ''));
CALL judge_plan('1,000 traces, as a join', format(:'join', ''));
