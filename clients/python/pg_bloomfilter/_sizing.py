"""The shape of a new layer: docs/format.md, "Sizing".

The server's bytes depend on every rounding here, so keep the operations in their order.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_SATURATED_KEYS = 4096


class Design(NamedTuple):
    shift: int
    hashes: int
    load: float


def _block_rates(shift: int, hashes: int) -> Iterator[float]:
    """The rate of one block that holds 0, 1, 2 ... keys."""
    cells = float(1 << shift)
    clear = [0.0, 1.0] + [0.0] * hashes
    for drawn in range(2, hashes + 1):
        for d in range(drawn, 0, -1):
            clear[d] = (clear[d] * d + clear[d - 1] * (cells - d + 1)) / cells
    for _ in range(_SATURATED_KEYS):
        yield clear[0]
        for _ in range(hashes):
            for c in range(hashes + 1):
                clear[c] += (clear[c + 1] * (c + 1) - clear[c] * c) / cells


def _textbook_bits(keys: int, rate: float) -> float:
    return -keys * math.log(rate) / (math.log(2) * math.log(2))


def _textbook_load(shift: int, rate: float) -> float:
    return (1 << shift) / _textbook_bits(1, rate)


def _design_with_hashes(shift: int, hashes: int, rate: float) -> Design:
    more_rates = _block_rates(shift, hashes)
    rates: list[float] = []

    def rate_at(mean: float) -> float:
        weight, total, mixed = 1.0, 0.0, 0.0
        for keys in range(int(mean + 12 * math.sqrt(mean)) + 31):
            if keys == len(rates):
                rates.append(next(more_rates, 1.0))
            mixed += weight * rates[keys]
            total += weight
            weight *= mean / (keys + 1)
            if weight > 2.0**600:
                weight, total, mixed = weight / 2.0**600, total / 2.0**600, mixed / 2.0**600
        return mixed / total

    load = 0.0
    step = math.ldexp(1, math.frexp(_textbook_load(shift, rate))[1])
    for _ in range(24):
        step /= 2
        if rate_at(load + step) <= rate:
            load += step
    return Design(shift, hashes, load)


@lru_cache(maxsize=64)
def _design(rate: float) -> Design:
    for shift in range(9, 14):
        best = _design_with_hashes(shift, 1 - math.frexp(rate)[1], rate)
        while best.hashes > 1:
            fewer = _design_with_hashes(shift, best.hashes - 1, rate)
            if fewer.load < best.load:
                break
            best = fewer
        if best.load * 1.04 >= _textbook_load(shift, rate):
            break
    return best


class Shape(NamedTuple):
    blocks: int
    shift: int
    hashes: int
    capacity: int = 0


def plan_blocked(capacity: int, fpr: float) -> Shape:
    design = _design(fpr)
    return Shape(math.ceil((capacity + 1) / design.load), design.shift, design.hashes)


def plan_scalable(capacity: int, fpr: float, nth: int = 0) -> Shape:
    """The nth layer. It may take more keys than were asked for, as blocks are rounded up."""
    rate = fpr * (1 - 0.8)
    for _ in range(nth):
        rate *= 0.8
    shape = plan_blocked(capacity, rate)
    return shape._replace(capacity=max(capacity, math.floor(shape.blocks * _design(rate).load - 1)))


def plan_classic(capacity: int, fpr: float) -> Shape:
    words = math.ceil(math.floor(_textbook_bits(capacity, fpr)) / 64)
    return Shape(words, 6, max(1, math.floor(-math.log(fpr) / math.log(2) + 0.5)))


def _parquet_rate(blocks: int, keys: int) -> float:
    """By inclusion and exclusion over those of a probe's eight bits that are clear."""
    ways, spared, rate = 1.0, 1.0, 0.0
    for clear in range(1, 9):
        ways *= -(9 - clear) / clear
        spared *= 31 / 32
        rate += ways * math.expm1(keys * math.log1p((spared - 1) / blocks))
    return max(0, rate) + keys / blocks * 2.0**-32


def plan_parquet(capacity: int, fpr: float) -> Shape:
    too_few_bits = _textbook_bits(capacity, fpr) / 4
    for blocks in (1 << power for power in range(23)):
        if 256 * blocks > too_few_bits and _parquet_rate(blocks, capacity) <= fpr:
            return Shape(blocks, 8, 8)
    raise ValueError("a parquet filter cannot be larger than 128 MiB: raise fpr or lower capacity")
