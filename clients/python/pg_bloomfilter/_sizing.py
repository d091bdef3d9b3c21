"""The shape of a scalable filter's next layer: docs/format.md, "Sizing".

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


def _textbook_load(shift: int, rate: float) -> float:
    return (1 << shift) / (-math.log(rate) / (math.log(2) * math.log(2)))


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


def plan_layer(nth: int, wanted: int, fpr: float) -> tuple[Design, int, int]:
    """The design, blocks and capacity of the nth layer, for at least the wanted keys."""
    rate = fpr * (1 - 0.8)
    for _ in range(nth):
        rate *= 0.8
    design = _design(rate)
    blocks = math.ceil((wanted + 1) / design.load)
    return design, blocks, max(wanted, math.floor(blocks * design.load - 1))
