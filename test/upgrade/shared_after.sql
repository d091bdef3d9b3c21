VACUUM ANALYZE seen, unused;
DO $$
BEGIN
    ASSERT (SELECT (bf_shared_snapshot('seen'), keys_added) FROM bf_shared_info('seen')) = (SELECT (contents, keys_added) FROM seen_before),
           'a shared filter changed';
    PERFORM bf_shared_rotate('seen'), bf_shared_add_many('seen', ARRAY(SELECT generate_series(20001, 40000)::text));
    ASSERT (SELECT bool_and(bf_shared_contains('seen', i::text)) FROM generate_series(1, 40000) i), 'a key was lost';
    ASSERT bf_shared_add('unused', gen_random_uuid()), 'an empty filter has a key';
END $$;

DO $$
BEGIN
    ASSERT bf_shared_contains_many('claimed', '{1,2,3,4}'::int[]) = '{t,f,t,f}', 'claims changed their meaning';
END $$;
VACUUM FREEZE claimed;
DO $$
BEGIN
    ASSERT bf_shared_add_many('claimed', '{1,2,3,4}'::int[]) = '{f,t,f,t}', 'claims were folded wrongly';
END $$;
