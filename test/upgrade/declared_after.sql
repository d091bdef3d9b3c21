DO $$
BEGIN
    ASSERT string_agg(format_type(atttypid, atttypmod), ' ' ORDER BY attnum) = 'bloomfilter(uuid) bloomfilter(float8)[]'
    FROM pg_attribute WHERE attrelid = 'declared'::regclass AND attnum > 0;
    INSERT INTO declared VALUES (bf_create(9), ARRAY[bf_create(9)]);
    ASSERT count(DISTINCT f) = 1 AND count(DISTINCT list) = 1 FROM declared;
    ASSERT oprcanmerge FROM pg_operator WHERE oid = '=(bloomfilter,bloomfilter)'::regoperator;
END $$;
