"""The column type, functions, indexes and shared filters, for SQLAlchemy 2 and Alembic."""

from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql
from sqlalchemy.dialects.postgresql.base import ischema_names
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import Function
from sqlalchemy.sql.selectable import TableValuedAlias
from sqlalchemy.types import TypeEngine, UserDefinedType

from ._filter import BloomFilter
from ._keys import Key
from ._sql import SHARED_FPR, as_filter, column_type, key_list, sql_type, stated

__all__ = [
    "BLOOMFILTER",
    "SharedFilter",
    "bf_add",
    "bf_add_all",
    "bf_agg",
    "bf_contains",
    "bf_union",
    "bf_union_agg",
    "bloomfilter_index",
    "bloommap_index",
]

_Expression = sa.SQLColumnExpression[Any]
_KeyArgument = Key | _Expression | tuple[Key | _Expression | None, ...] | None
_KeyArguments = Iterable[_KeyArgument] | _Expression

_TYPES: dict[str, TypeEngine[Any]] = {
    "numeric": sa.Numeric(),
    "float8": sa.Double(),
    "text": sa.Text(),
    "bytea": postgresql.BYTEA(),
    "uuid": sa.Uuid(),
    "boolean": sa.Boolean(),
    "date": sa.Date(),
    "time": sa.Time(),
    "timestamp": sa.DateTime(),
    "timestamptz": sa.DateTime(timezone=True),
    "interval": postgresql.INTERVAL(),
    "inet": postgresql.INET(),
}
_INFO_COLUMNS = (
    *("kind", "key_type", "capacity", "fpr", "bits", "hashes", "layers", "bytes", "fill"),
    *("estimated_keys", "current_fpr", "keys_added", "generations", "expire_after", "grows"),
)


class BLOOMFILTER(UserDefinedType[BloomFilter]):
    """The column type. A key_type, such as "uuid", declares the class of its keys."""

    cache_ok = True

    def __init__(self, key_type: str | None = None) -> None:
        self.key_type = key_type

    def get_col_spec(self, **_: Any) -> str:
        return column_type(self.key_type)

    def bind_expression(self, value: sa.BindParameter[BloomFilter]) -> sa.ColumnElement[Any]:
        return sa.cast(value, BLOOMFILTER())

    def bind_processor(self, dialect: sa.Dialect) -> Callable[[BloomFilter | None], str | None]:
        return lambda value: None if value is None else as_filter(value).to_text()

    def literal_processor(self, dialect: sa.Dialect) -> Callable[[Any], str]:
        return lambda value: f"decode('{bytes(as_filter(value)).hex()}', 'hex')"

    def result_processor(
        self, dialect: sa.Dialect, coltype: object
    ) -> Callable[[Any], BloomFilter | None]:
        return lambda value: None if value is None else as_filter(value)

    class Comparator(UserDefinedType.Comparator[BloomFilter]):
        def contains(self, other: Any, **_: Any) -> sa.ColumnElement[bool]:
            return bf_contains(self.expr, other)

    comparator_factory = Comparator


ischema_names["bloomfilter"] = BLOOMFILTER


def _typed(value: object, type_: TypeEngine[Any]) -> sa.ColumnElement[Any]:
    return sa.cast(sa.literal(value, type_), type_)


def _key(key: object) -> _Expression:
    if isinstance(key, sa.SQLColumnExpression):
        return key
    if key is None:
        return sa.null()
    if isinstance(key, tuple):
        return sa.func.row(*map(_key, key))
    return _typed(key, _TYPES[sql_type([key])])


def _keys(keys: list[_KeyArgument]) -> _Expression:
    if any(isinstance(key, tuple) for key in keys):
        return postgresql.array([_key(key) for key in keys])
    if all(key is None for key in keys):
        return sa.null()
    return _typed(keys, postgresql.ARRAY(_TYPES[sql_type(keys)], dimensions=1))


def _filter(filter: BloomFilter | _Expression) -> _Expression:
    return sa.literal(filter, BLOOMFILTER()) if isinstance(filter, BloomFilter) else filter


def bf_contains(filter: BloomFilter | _Expression, key: _KeyArgument) -> Function[bool]:
    """False: certainly absent. True: maybe present."""
    return Function("bf_contains", _filter(filter), _key(key), type_=sa.Boolean())


def bf_add(filter: BloomFilter | _Expression, key: _KeyArgument) -> Function[BloomFilter]:
    """The filter with the key. In an UPDATE it loses no key to another connection."""
    return Function("bf_add", _filter(filter), _key(key), type_=BLOOMFILTER())


def bf_add_all(filter: BloomFilter | _Expression, keys: _KeyArguments) -> Function[BloomFilter]:
    """The filter with the keys, which are values or one expression of an array."""
    array = keys if isinstance(keys, sa.SQLColumnExpression) else _keys(key_list(keys))
    return Function("bf_add_all", _filter(filter), array, type_=BLOOMFILTER())


def bf_union(
    first: BloomFilter | _Expression, second: BloomFilter | _Expression
) -> Function[BloomFilter]:
    """Every key of either filter. A NULL side is ignored."""
    return Function("bf_union", _filter(first), _filter(second), type_=BLOOMFILTER())


def bf_agg(
    key: _KeyArgument, capacity: int | None = None, fpr: float = 0.01, kind: str = "blocked"
) -> Function[BloomFilter]:
    """A filter of a column, or of a tuple of columns. With no capacity it sizes itself."""
    shape = _typed(capacity, sa.BigInteger()), _typed(fpr, sa.Double()), _typed(kind, sa.Text())
    return Function("bf_agg", _key(key), *shape, type_=BLOOMFILTER())


def bf_union_agg(filter: _Expression) -> Function[BloomFilter]:
    return Function("bf_union_agg", filter, type_=BLOOMFILTER())


def bloomfilter_index(
    name: str, *columns: Any, fpr: float | None = None, capacity: int | None = None, **options: Any
) -> sa.Index:
    """A live filter of the columns. Other options go to Index."""
    storage = stated(fpr=fpr, capacity=capacity)
    return sa.Index(
        name, *columns, postgresql_using="bloomfilter", postgresql_with=storage, **options
    )


def bloommap_index(name: str, *columns: Any, fpr: float | None = None, **options: Any) -> sa.Index:
    """A bloommap index of the columns. Other options go to Index."""
    storage = stated(fpr=fpr)
    return sa.Index(name, *columns, postgresql_using="bloommap", postgresql_with=storage, **options)


class _Change(Function[Any]):
    """A call that changes a shared filter, and so may stand only once in a statement."""

    inherit_cache = True

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.identity = uuid4()  # SQLAlchemy copies expressions, and the copies keep this.


@compiles(_Change)
def _compile_once(call: _Change, compiler: SQLCompiler, **options: Any) -> str:
    """SQLAlchemy repeats a label's expression in WHERE, and the second add would be told "seen"."""
    compiled: set[UUID] = vars(compiler).setdefault("bloomfilter_changes", set())
    if call.identity in compiled:
        raise sa.exc.CompileError(
            f"this statement would run {call.name} twice for each row: use it only in where(),"
            " or select it in a subquery and test that column"
        )
    compiled.add(call.identity)
    return compiler.visit_function(call, **options)


class SharedFilter:
    """Builds the calls of a shared filter, as expressions. The name is written as in SQL."""

    def __init__(self, name: str) -> None:
        self.name = name

    def _call(self, verb: str, type_: TypeEngine[Any] | None, *keys: _Expression) -> Function[Any]:
        relation = _typed(self.name, postgresql.REGCLASS())
        function = _Change if verb in ("add", "add_many", "rotate") else Function
        return function(f"bf_shared_{verb}", relation, *keys, type_=type_)

    def create(
        self,
        key_type: str,
        *,
        capacity: int = 100_000,
        fpr: float = SHARED_FPR,
        expire_after: timedelta | None = None,
        generations: int | None = None,
        grows: bool = True,
        if_not_exists: bool = False,
    ) -> Function[Any]:
        return sa.func.bf_create_shared(
            _typed(self.name, sa.Text()),
            sa.func.regtype(_typed(key_type, sa.Text())),
            _typed(capacity, sa.BigInteger()),
            _typed(fpr, sa.Double()),
            _typed(expire_after, postgresql.INTERVAL()),
            _typed(generations, sa.Integer()),
            _typed(grows, sa.Boolean()),
            _typed(if_not_exists, sa.Boolean()),
        )

    def add(self, key: _KeyArgument) -> Function[bool]:
        """True: certainly new. False: probably seen."""
        return self._call("add", sa.Boolean(), _key(key))

    def contains(self, key: _KeyArgument) -> Function[bool]:
        return self._call("contains", sa.Boolean(), _key(key))

    def add_many(self, keys: _KeyArguments) -> sa.ColumnElement[list[bool]]:
        return self._many("add_many", keys)

    def contains_many(self, keys: _KeyArguments) -> sa.ColumnElement[list[bool]]:
        return self._many("contains_many", keys)

    def _many(self, verb: str, keys: _KeyArguments) -> sa.ColumnElement[Any]:
        answers = postgresql.ARRAY(sa.Boolean())
        if isinstance(keys, sa.SQLColumnExpression):
            return self._call(verb, answers, keys)
        keys = key_list(keys)
        # These have no type that the filter would take, and are their own answer.
        if all(key is None for key in keys):
            return _typed(keys, answers)
        return self._call(verb, answers, _keys(keys))

    def rotate(self) -> Function[Any]:
        return self._call("rotate", None)

    def snapshot(self) -> Function[BloomFilter]:
        return self._call("snapshot", BLOOMFILTER())

    def info(self) -> TableValuedAlias:
        return self._call("info", None).table_valued(*_INFO_COLUMNS)
