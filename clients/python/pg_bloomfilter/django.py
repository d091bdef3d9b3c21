"""The model field, expressions, indexes, shared filters and migration operations, for Django."""

from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

from django.contrib.postgres.indexes import PostgresIndex
from django.contrib.postgres.operations import CreateExtension
from django.core.exceptions import ValidationError
from django.db import DEFAULT_DB_ALIAS, NotSupportedError, connections, models, router
from django.db.migrations.operations.base import Operation
from django.db.models.expressions import RawSQL

from ._errors import InvalidFilterError
from ._filter import BloomFilter
from ._keys import Key
from ._sql import SHARED_FPR, as_filter, column_type, key_list, sql_type, stated

__all__ = [
    "BloomAdd",
    "BloomAddAll",
    "BloomAgg",
    "BloomContains",
    "BloomFilterExtension",
    "BloomFilterField",
    "BloomFilterIndex",
    "BloomMapIndex",
    "BloomUnion",
    "BloomUnionAgg",
    "CreateSharedFilter",
    "SharedAdd",
    "SharedContains",
    "SharedFilter",
]

_Sql = tuple[str, list[Any]]


def _key_sql(key: object) -> _Sql:
    if key is None:
        return "NULL", []
    if isinstance(key, tuple):
        return _join("ROW({})", map(_key_sql, key))
    return f"CAST(%s AS {sql_type([key])})", [key]


def _keys_sql(keys: list[Key | None]) -> _Sql:
    if any(isinstance(key, tuple) for key in keys):
        return _join("ARRAY[{}]", map(_key_sql, keys))
    if all(key is None for key in keys):
        return "NULL", []
    return f"CAST(%s AS {sql_type(keys)}[])", [keys]


def _join(template: str, parts: Iterable[_Sql]) -> _Sql:
    texts, values = zip(*parts, strict=True)
    return template.format(", ".join(texts)), [value for part in values for value in part]


class _Constant(models.Expression):
    """A key, a list of keys or a filter, cast to its type. Unlike RawSQL, it stays out of GROUP BY."""

    def __init__(self, value: object) -> None:
        super().__init__(models.Field())
        self.value = value

    def as_sql(self, compiler: Any, connection: Any) -> _Sql:
        if isinstance(self.value, BloomFilter):
            return "CAST(%s AS bloomfilter)", [self.value.to_text()]
        return _keys_sql(self.value) if isinstance(self.value, list) else _key_sql(self.value)

    def get_group_by_cols(self) -> list[Any]:
        return []


def _key(key: object) -> Any:
    if isinstance(key, tuple):
        return models.Func(*map(_key, key), function="ROW", output_field=models.Field())
    return key if hasattr(key, "resolve_expression") else _Constant(key)


def _filter(filter: object) -> Any:
    return _Constant(filter) if isinstance(filter, BloomFilter) else filter


class BloomFilterField(models.Field):
    """A filter. A key_type, such as "uuid", declares the class of its keys."""

    description = "Bloom filter"
    empty_strings_allowed = False

    def __init__(self, *args: Any, key_type: str | None = None, **kwargs: Any) -> None:
        self.key_type = key_type
        super().__init__(*args, **{"editable": False, **kwargs})

    def deconstruct(self) -> tuple[str, str, Any, dict[str, Any]]:
        name, path, args, kwargs = super().deconstruct()
        if kwargs.pop("editable", True):
            kwargs["editable"] = True
        if self.key_type is not None:
            kwargs["key_type"] = self.key_type
        return name, path, args, kwargs

    def db_type(self, connection: Any) -> str:
        return column_type(self.key_type)

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> BloomFilter | None:
        return None if value is None else as_filter(value)

    def to_python(self, value: Any) -> BloomFilter | None:
        try:
            return None if value is None else as_filter(value)
        except InvalidFilterError as error:
            raise ValidationError(str(error), code="invalid") from error

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else as_filter(value).to_text()

    def value_to_string(self, obj: Any) -> str | None:
        return self.get_prep_value(self.value_from_object(obj))


@BloomFilterField.register_lookup
class _ContainsLookup(models.Lookup):
    lookup_name = "contains"
    prepare_rhs = False

    def __init__(self, lhs: Any, rhs: Any) -> None:
        super().__init__(lhs, rhs if rhs is None else _key(rhs))

    def as_sql(self, compiler: Any, connection: Any) -> _Sql:
        sides = self.process_lhs(compiler, connection), self.process_rhs(compiler, connection)
        return _join("bf_contains({})", sides)


class BloomContains(models.Func):
    """False: certainly absent. A str is a key here, so name a field with F()."""

    function = "bf_contains"
    output_field = models.BooleanField()

    def __init__(self, filter: Any, key: Any) -> None:
        super().__init__(_filter(filter), _key(key))


class BloomAdd(models.Func):
    """The filter with the key. In update() it loses no key to another connection, as save() can."""

    function = "bf_add"
    output_field = BloomFilterField()

    def __init__(self, filter: Any, key: Any) -> None:
        super().__init__(_filter(filter), _key(key))


class BloomAddAll(models.Func):
    """The filter with the keys, which are values or one expression of an array."""

    function = "bf_add_all"
    output_field = BloomFilterField()

    def __init__(self, filter: Any, keys: Any) -> None:
        array = keys if hasattr(keys, "resolve_expression") else _Constant(key_list(keys))
        super().__init__(_filter(filter), array)


class BloomUnion(models.Func):
    """Every key of either filter. A NULL side is ignored."""

    function = "bf_union"
    output_field = BloomFilterField()

    def __init__(self, first: Any, second: Any) -> None:
        super().__init__(_filter(first), _filter(second))


class BloomAgg(models.Aggregate):
    """A filter of a field, or of a tuple of fields. With no capacity it sizes itself."""

    function = "bf_agg"
    name = "BloomAgg"
    output_field = BloomFilterField()
    # Django would answer None without asking. The server's filter of no rows contains nothing.
    empty_result_set_value = NotImplemented

    def __init__(
        self,
        key: Any,
        capacity: int | None = None,
        fpr: float = 0.01,
        kind: str = "blocked",
        **extra: Any,
    ) -> None:
        if isinstance(key, tuple):
            key = models.Func(*key, function="ROW", output_field=models.Field())
        super().__init__(key, *map(models.Value, (capacity, fpr, kind)), **extra)


class BloomUnionAgg(models.Aggregate):
    function = "bf_union_agg"
    name = "BloomUnionAgg"
    output_field = BloomFilterField()
    empty_result_set_value = NotImplemented


class _Index(PostgresIndex):
    def __init__(self, *expressions: Any, storage: dict[str, object], **kwargs: Any) -> None:
        self.storage = storage
        super().__init__(*expressions, **kwargs)

    def deconstruct(self) -> tuple[str, Any, dict[str, Any]]:
        path, args, kwargs = super().deconstruct()
        return path, args, {**kwargs, **self.storage}

    def get_with_params(self) -> list[str]:
        return [f"{name} = {value}" for name, value in self.storage.items()]


class BloomFilterIndex(_Index):
    """A live filter of the fields."""

    suffix = "bloomfilter"

    def __init__(
        self,
        *expressions: Any,
        fpr: float | None = None,
        capacity: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(*expressions, storage=stated(fpr=fpr, capacity=capacity), **kwargs)


class BloomMapIndex(_Index):
    """A bloommap index of the fields."""

    suffix = "bloommap"

    def __init__(self, *expressions: Any, fpr: float | None = None, **kwargs: Any) -> None:
        super().__init__(*expressions, storage=stated(fpr=fpr), **kwargs)


class BloomFilterExtension(CreateExtension):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__("bloomfilter", **kwargs)


class CreateSharedFilter(Operation):
    """Creates a shared filter; in reverse, drops it. The name is written as in SQL."""

    # Django 4.2 leaves keyword-only arguments out when it squashes migrations.
    def __init__(
        self,
        name: str,
        key_type: str,
        capacity: int = 100_000,
        fpr: float = SHARED_FPR,
        expire_after: timedelta | None = None,
        generations: int | None = None,
        grows: bool = True,
        if_not_exists: bool = False,
    ) -> None:
        self.name = name
        self.values = [name, key_type, capacity, fpr, expire_after, generations]
        self.values += [grows, if_not_exists]

    def describe(self) -> str:
        return f"Create shared filter {self.name}"

    def state_forwards(self, app_label: str, state: Any) -> None:
        """No model stands for the filter."""

    def database_forwards(self, app_label: str, editor: Any, *states: Any) -> None:
        if router.allow_migrate(editor.connection.alias, app_label):
            editor.execute("SELECT bf_create_shared(%s, %s, %s, %s, %s, %s, %s, %s)", self.values)

    def database_backwards(self, app_label: str, editor: Any, *states: Any) -> None:
        if router.allow_migrate(editor.connection.alias, app_label):
            with editor.connection.cursor() as cursor:
                cursor.execute(
                    "SELECT string_agg(quote_ident(part), '.') FROM unnest(parse_ident(%s)) part",
                    [self.name],
                )
                editor.execute(f"DROP TABLE {cursor.fetchone()[0]}", None)


class _SharedCall(models.Func):
    output_field = models.BooleanField()

    def __init__(self, name: str, key: Any) -> None:
        super().__init__(RawSQL("CAST(%s AS regclass)", [name]), _key(key))


class _NameInAdd(str):
    """A filter's name as a parameter, which says what SharedAdd it belongs to."""

    add: UUID


def _refuse_repeated_add(execute: Callable[..., Any], sql: Any, params: Any, *rest: Any) -> Any:
    """An execute wrapper. Only the finished statement shows how often it has an expression.

    Django copies an annotation into each clause that names it, and the second call would be told
    "seen". Counting in as_sql() would not do: Django also compiles expressions to compare them.
    """
    if isinstance(params, list | tuple) and isinstance(sql, str) and "bf_shared_add(" in sql:
        adds = [name.add for name in params if isinstance(name, _NameInAdd)]
        if len(set(adds)) < len(adds):
            raise NotSupportedError(
                "this query would run a SharedAdd twice for each row, and take new keys for seen:"
                " use filter(SharedAdd(...)), or annotate it and test the result in Python"
            )
    return execute(sql, params, *rest)


class SharedAdd(_SharedCall):
    """Adds each row's key to a shared filter. True: certainly new."""

    function = "bf_shared_add"

    def __init__(self, name: str, key: Any) -> None:
        marked = _NameInAdd(name)
        marked.add = uuid4()
        super().__init__(marked, key)

    def as_sql(self, compiler: Any, connection: Any, **context: Any) -> Any:
        # Not appended, since connection.execute_wrapper() pops the last when its block ends.
        if _refuse_repeated_add not in connection.execute_wrappers:
            connection.execute_wrappers.insert(0, _refuse_repeated_add)
        return super().as_sql(compiler, connection, **context)


class SharedContains(_SharedCall):
    function = "bf_shared_contains"


class SharedFilter:
    """Runs the calls of a shared filter. The name is written as in SQL."""

    def __init__(self, name: str, using: str = DEFAULT_DB_ALIAS) -> None:
        self.name = name
        self.using = using

    def _row(self, verb: str, *keys: _Sql) -> dict[str, Any]:
        arguments = [("CAST(%s AS regclass)", [self.name]), *keys]
        with connections[self.using].cursor() as cursor:
            cursor.execute(*_join(f"SELECT * FROM bf_shared_{verb}({{}}) result", arguments))
            names = [column.name for column in cursor.description]
            return dict(zip(names, cursor.fetchone(), strict=True))

    def add(self, key: Key) -> bool:
        """True: certainly new. False: probably seen."""
        return self.add_many([key])[0]

    def contains(self, key: Key) -> bool:
        return self.contains_many([key])[0]

    def add_many(self, keys: Iterable[Key]) -> list[bool]:
        return self._many("add_many", key_list(keys))

    def contains_many(self, keys: Iterable[Key]) -> list[bool]:
        return self._many("contains_many", key_list(keys))

    def _many(self, verb: str, keys: list[Key | None]) -> list[Any]:
        # These have no type that the filter would take, and are their own answer.
        if all(key is None for key in keys):
            return keys
        answers: list[Any] = self._row(verb, _keys_sql(keys))["result"]
        return answers

    def rotate(self) -> None:
        self._row("rotate")

    def snapshot(self) -> BloomFilter:
        return as_filter(self._row("snapshot")["result"])

    def info(self) -> dict[str, Any]:
        return self._row("info")
