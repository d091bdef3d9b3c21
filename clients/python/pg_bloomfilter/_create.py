"""Empty filters and layers, as the server makes them."""

from collections.abc import Callable
from operator import index

from . import _format, _sizing
from ._errors import CannotAddError
from ._format import Kind, Value
from ._keys import NO_CLASS, KeyType
from ._layers import Layer
from ._sizing import Shape

DEFAULT_FPR = 0.01
_DEFAULT_FIRST_CAPACITY = 1000
_PLANS: dict[Kind, Callable[[int, float], Shape]] = {
    _format.BLOCKED: _sizing.plan_blocked,
    _format.CLASSIC: _sizing.plan_classic,
    _format.COUNTING: _sizing.plan_blocked,
    _format.SCALABLE: _sizing.plan_scalable,
    _format.PARQUET: _sizing.plan_parquet,
}
_KINDS = {kind.name: kind for kind in _PLANS}


def _empty_layer(value: Value, shape: Shape) -> Layer | None:
    """None if the value has no room for it. That is known before anything is allocated."""
    layer = value.kind.layer(shape.blocks, shape.shift, shape.hashes, capacity=shape.capacity)
    if len(value.layers) == _format.MAX_LAYERS or not _format.fits([*value.layers, layer]):
        return None
    layer.data = bytearray(layer.size)
    return layer


def default_value() -> Value:
    """What bf_create() returns: a scalable filter, which gets its first layer with a key."""
    return Value(_format.SCALABLE, KeyType(NO_CLASS), _DEFAULT_FIRST_CAPACITY, DEFAULT_FPR, 0, [])


def sized_value(capacity: int, fpr: float, kind_name: str) -> Value:
    """What bf_create(capacity, fpr, kind) returns."""
    if (kind := _KINDS.get(kind_name.lower())) is None:
        raise ValueError(f"kind must be one of {', '.join(_KINDS)}, not {kind_name!r}")
    if isinstance(capacity, float) and capacity.is_integer():
        capacity = int(capacity)
    if not 1 <= index(capacity) < 2**32:
        raise ValueError(f"capacity must be from 1 to {2**32 - 1}, not {capacity}")
    if not 1e-9 <= fpr <= 0.5:
        raise ValueError(f"fpr must be from 1e-9 to 0.5, not {fpr}")
    value = Value(kind, KeyType(NO_CLASS), capacity, fpr, 0, [])
    if (layer := _empty_layer(value, _PLANS[kind](capacity, fpr))) is None:
        raise ValueError("the filter would be larger than 480 MiB: raise fpr or lower capacity")
    value.layers.append(layer)
    return value


def grow(value: Value) -> None:
    """Gives a scalable filter its next layer."""
    wanted = 2 * value.layers[-1].capacity if value.layers else value.capacity
    layer = _empty_layer(value, _sizing.plan_scalable(wanted, value.fpr, len(value.layers)))
    if layer is None:
        raise CannotAddError("filter cannot grow past 480 MiB or 32 layers")
    value.layers.append(layer)
