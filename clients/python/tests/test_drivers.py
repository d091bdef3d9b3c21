import asyncio
import subprocess
import sys

import asyncpg
import psycopg
import pytest
from support import Server

from pg_bloomfilter import asyncpg as for_asyncpg
from pg_bloomfilter.psycopg import register_bloomfilter, register_bloomfilter_async

HOLDING = "bf_add(bf_create(9, 1e-9), 7)"


@pytest.mark.parametrize("mark", ["%s", "%t", "%b"])
@pytest.mark.parametrize("binary", [False, True])
def test_psycopg(server: Server, mark: str, binary: bool) -> None:
    held = server.filter(HOLDING)
    with psycopg.connect() as connection:
        register_bloomfilter(connection)
        query = f"SELECT {HOLDING}, {mark} @> 7, {mark}, NULL::bloomfilter"
        row = connection.execute(query, [held, [held, None]], binary=binary).fetchone()
    assert row == (held, True, [held, None], None)


def test_psycopg_async(server: Server) -> None:
    held = server.filter(HOLDING)

    async def echo() -> object:
        async with await psycopg.AsyncConnection.connect() as connection:
            await register_bloomfilter_async(connection)
            return await (await connection.execute("SELECT %s", [held])).fetchone()

    assert asyncio.run(echo()) == (held,)


def test_asyncpg(server: Server) -> None:
    held = server.filter(HOLDING)

    async def ask() -> tuple[object, ...]:
        init = for_asyncpg.register_bloomfilter
        async with asyncpg.create_pool(min_size=1, init=init) as pool:
            query = f"SELECT {HOLDING}, bf_contains($1, 7), $2::bloomfilter[], NULL::bloomfilter"
            return tuple(await pool.fetchrow(query, held, [held, None]))

    assert asyncio.run(ask()) == (held, True, [held, None], None)


def test_a_missing_extension_is_named() -> None:
    async def register() -> None:
        connection = await asyncpg.connect(database="template1")
        try:
            await for_asyncpg.register_bloomfilter(connection)
        finally:
            await connection.close()

    with pytest.raises(ValueError, match="CREATE EXTENSION"):
        asyncio.run(register())
    with (
        psycopg.connect(dbname="template1") as connection,
        pytest.raises(psycopg.ProgrammingError, match="CREATE EXTENSION"),
    ):
        register_bloomfilter(connection)


def test_the_package_imports_no_driver() -> None:
    script = "import sys, pg_bloomfilter; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "pg_bloomfilter" in modules
    assert not {"psycopg", "asyncpg", "sqlalchemy", "django"} & set(modules)
