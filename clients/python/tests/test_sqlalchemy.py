"""Each test runs through psycopg and through asyncpg, in a transaction that is rolled back."""

import asyncio
from collections.abc import Callable
from datetime import timedelta
from typing import Any

import pytest
import sqlalchemy as sa
from alembic import autogenerate
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy.ext.asyncio import create_async_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column
from support import NATIVE_KEYS, Server

import pg_bloomfilter
from pg_bloomfilter import BloomFilter, InvalidKeyError
from pg_bloomfilter.sqlalchemy import (
    BLOOMFILTER,
    SharedFilter,
    bf_add,
    bf_add_all,
    bf_agg,
    bf_contains,
    bf_union,
    bf_union_agg,
    bloomfilter_index,
    bloommap_index,
)


class Base(DeclarativeBase):
    pass


class Day(Base):
    __tablename__ = "days"
    __table_args__ = (
        bloomfilter_index("days_bf", "id", "name", fpr=1e-6, capacity=50_000),
        bloommap_index("days_map", "name", fpr=1e-4),
    )
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str | None]
    seen: Mapped[BloomFilter | None] = mapped_column(BLOOMFILTER())
    orders: Mapped[BloomFilter | None] = mapped_column(BLOOMFILTER("bigint"))
    prices: Mapped[BloomFilter | None] = mapped_column(BLOOMFILTER("double precision"))


def on_both_drivers(test: Callable[[sa.Connection, Server], None]) -> Any:
    async def run(driver: str, server: Server) -> None:
        engine = create_async_engine(f"postgresql+{driver}://", poolclass=sa.NullPool)
        async with engine.connect() as connection:
            await connection.run_sync(test, server)

    @pytest.mark.parametrize("driver", ["psycopg", "asyncpg"])
    def wrapper(driver: str, server: Server) -> None:
        asyncio.run(run(driver, server))

    return wrapper


@on_both_drivers
def test_columns_and_aggregates(connection: sa.Connection, server: Server) -> None:
    Base.metadata.create_all(connection)
    seven, eight = server.holding("7"), server.holding("8")
    with Session(connection) as session:
        session.add_all([Day(id=7, name="a", seen=seven), Day(id=8, seen=eight), Day(id=9)])
        assert session.scalars(sa.select(Day.seen).order_by(Day.id)).all() == [seven, eight, None]

        def ids(condition: sa.ColumnElement[bool]) -> list[int]:
            return list(session.scalars(sa.select(Day.id).where(condition).order_by(Day.id)))

        assert ids(Day.seen.contains(7)) == ids(Day.seen == seven) == [7]
        assert ids(~Day.seen.contains(7)) == ids(bf_contains(eight, Day.id)) == [8]
        assert ids(Day.seen.contains(Day.id)) == [7, 8]

        both = server.filter("bf_add_all(bf_create(9, 1e-9), ARRAY[7, 8])")
        assert session.scalar(sa.select(bf_union_agg(Day.seen))) == both
        assert session.scalar(sa.select(bf_agg(Day.id, 9, 1e-9).filter(Day.id < 9))) == both
        rows = session.scalars(sa.select(bf_agg((Day.id, Day.name), kind="classic"))).one()
        assert (rows.kind, (7, "a") in rows, (8, None) in rows) == ("classic", True, True)

        inlined = sa.select(bf_contains(seven, 7)).compile(
            connection, compile_kwargs={"literal_binds": True}
        )
        assert connection.exec_driver_sql(str(inlined)).scalar() is True


@on_both_drivers
def test_adding_to_a_column(connection: sa.Connection, server: Server) -> None:
    Base.metadata.create_all(connection)
    with Session(connection) as session:
        day = Day(id=1, seen=BloomFilter.create(9, 1e-9))
        session.add(day)
        for seen in (
            bf_add(Day.seen, Day.id),
            bf_add_all(Day.seen, [2, None, 3]),
            bf_add_all(Day.seen, range(4, 6)),
            bf_add_all(Day.seen, []),
            bf_add_all(Day.seen, sa.literal_column("ARRAY[6]")),
            bf_union(Day.seen, server.holding("7")),
        ):
            session.execute(sa.update(Day).values(seen=seen))
        day.seen = bf_add(Day.seen, 8)
        session.flush()
        assert day.seen == server.filter("SELECT bf_agg(i, 9, 1e-9) FROM generate_series(1, 8) i")

        rows = bf_add_all(BloomFilter.create(), [(1, "a"), (2, "b")])
        assert (2, "b") in session.scalars(sa.select(rows)).one()


@on_both_drivers
def test_keys_arrive_with_their_type(connection: sa.Connection, server: Server) -> None:
    for key, sql in NATIVE_KEYS:
        assert connection.scalar(sa.select(bf_agg(key, 9, 1e-9))) == server.holding(sql), sql
        assert connection.scalar(sa.select(bf_contains(server.holding(sql), key))), sql
    assert connection.scalar(sa.select(bf_contains(server.holding("(1, NULL::date)"), (1, None))))


@on_both_drivers
def test_migration(connection: sa.Connection, server: Server) -> None:
    context = MigrationContext.configure(connection)
    operations = autogenerate.produce_migrations(context, Base.metadata).upgrade_ops
    assert operations
    script = autogenerate.render_python_code(operations, migration_context=context)
    names = {"op": Operations(context), "sa": sa, "pg_bloomfilter": pg_bloomfilter}
    exec(f"if True:\n    {script}", names)  # noqa: S102

    assert autogenerate.compare_metadata(context, Base.metadata) == []
    indexes = connection.exec_driver_sql(
        "SELECT indexdef FROM pg_indexes WHERE indexdef ~ 'days USING bloom' ORDER BY 1"
    )
    assert [row.indexdef.partition("USING ")[2] for row in indexes] == [
        "bloomfilter (id, name) WITH (fpr='1e-06', capacity='50000')",
        "bloommap (name) WITH (fpr='0.0001')",
    ]
    with pytest.raises(sa.exc.DBAPIError) as refusal:
        connection.execute(sa.insert(Day).values(id=1, orders=server.holding("'a'::text")))
    assert getattr(refusal.value.orig, "sqlstate", None) == "42804"


@on_both_drivers
def test_substrings(connection: sa.Connection, server: Server) -> None:
    message = sa.Column("message", sa.Text)
    index = bloommap_index("logs_like", "message", postgresql_ops={"message": "text_like_ops"})
    logs = sa.Table("logs", sa.MetaData(), message, index)
    logs.create(connection)
    connection.execute(sa.insert(logs).values([("order 1F28ae60-6339 paid",), ("other",)]))
    connection.exec_driver_sql("SET LOCAL enable_seqscan = off")
    for condition in message.contains("1F28ae60-6339"), message.icontains("1f28AE60-6339"):
        assert len(connection.scalars(sa.select(message).where(condition)).all()) == 1
    scans = "SELECT pg_stat_get_xact_numscans('logs_like'::regclass)"
    assert connection.exec_driver_sql(scans).scalar() == 2


@on_both_drivers
def test_shared_filter(connection: sa.Connection, server: Server) -> None:
    def ask(expression: sa.ColumnElement[Any]) -> Any:
        return connection.scalar(sa.select(expression))

    seen = SharedFilter('"Seen ids"')
    ask(seen.create("bigint", capacity=999, fpr=1e-6, expire_after=timedelta(7), generations=2))
    assert [ask(seen.add(7)), ask(seen.add(7)), ask(seen.add(None))] == [True, False, None]
    assert ask(seen.add_many([7, 8, None, 8])) == [False, True, None, False]
    assert ask(seen.contains_many(range(6, 9))) == [False, True, True]
    assert ask(seen.contains_many([])) == []
    assert 8 in ask(seen.snapshot())
    info = connection.execute(sa.select(seen.info())).one()
    assert (info.keys_added, info.generations, info.expire_after) == (2, 2, timedelta(7))
    for _ in range(2):
        ask(seen.rotate())
    assert ask(seen.contains(7)) is False

    connection.exec_driver_sql("CREATE TYPE visit AS (tenant int, url text)")
    visits = SharedFilter("visits")
    ask(visits.create("visit"))
    assert ask(visits.add_many([(1, "a"), (1, "a"), (2, "a")])) == [True, False, True]
    assert ask(visits.contains((2, "a"))) is True
    assert ask(visits.add_many([])) == []


@on_both_drivers
def test_an_add_runs_once_for_each_row(connection: sa.Connection, server: Server) -> None:
    Base.metadata.create_all(connection)
    ids = SharedFilter("ids")
    with Session(connection) as session:
        session.execute(sa.select(ids.create("bigint")))
        assert session.execute(sa.select(ids.info())).one().fpr == 1e-6
        session.add_all([Day(id=1), Day(id=2)])
        session.execute(sa.select(ids.add(1)))

        new, answers = ids.add(Day.id).label("new"), ids.add_many([2, 3])
        for twice in (
            sa.select(Day, new).where(new),
            sa.select(Day.id, new).order_by(sa.case((new, 1))),
            sa.select(answers[1], answers[2]),
        ):
            with pytest.raises(sa.exc.CompileError, match="twice"):
                session.execute(twice)

        ordered = session.execute(sa.select(Day.id, new).order_by(new.desc()))
        assert [tuple(row) for row in ordered] == [(2, True), (1, False)]
        session.add(Day(id=3))
        assert session.scalars(sa.select(Day.id).where(new)).all() == [3]
        session.add(Day(id=4))
        added = sa.select(Day.id, new).subquery()
        assert [tuple(row) for row in session.execute(sa.select(added).where(added.c.new))] == [
            (4, True)
        ]


def test_bad_arguments() -> None:
    with pytest.raises(ValueError, match="name of a type"):
        BLOOMFILTER("uuid'); --").compile()
    with pytest.raises(InvalidKeyError, match="several types"):
        SharedFilter("seen").add_many([1, "a"])
