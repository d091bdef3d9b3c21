# A shared filter that is dropped, emptied, rewritten or revoked while another session uses it.

setup
{
    CREATE ROLE regress_bf_adder;
    SELECT bf_shared_add(bf_create_shared('seen', 'int', generations => 2), 1);
    GRANT SELECT, INSERT ON seen TO regress_bf_adder;
    CREATE FUNCTION add(key int) RETURNS text LANGUAGE plpgsql AS $$
    BEGIN
        RETURN bf_shared_add('seen', key);
    EXCEPTION WHEN OTHERS THEN
        RETURN SQLSTATE;
    END $$;
}
teardown { DROP TABLE IF EXISTS seen, late; DROP FUNCTION add; DROP ROLE regress_bf_adder; }

session adder
setup { SET ROLE regress_bf_adder; }
step begin { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step add { SELECT add(1); }
step commit { COMMIT; }
step create_too { RESET ROLE; SELECT bf_create_shared('late', 'int', if_not_exists => true); }
teardown { RESET ROLE; }

session owner
setup { SET client_min_messages = warning; }
step begin_owner { BEGIN; }
step truncate { TRUNCATE seen; }
step drop { DROP TABLE seen; }
step rewrite { ALTER TABLE seen SET UNLOGGED; }
step revoke { REVOKE INSERT ON seen FROM regress_bf_adder; }
step create { SELECT bf_create_shared('late', 'int', if_not_exists => true); }
step commit_owner { COMMIT; }
step rollback_owner { ROLLBACK; }

permutation begin add truncate add commit add
permutation add begin_owner truncate add commit_owner
permutation add begin_owner truncate add rollback_owner
permutation add begin_owner drop add commit_owner
permutation add begin_owner rewrite add commit_owner
permutation begin add revoke add commit

permutation begin_owner create create_too commit_owner
