"""Guesses an array's length, as an expression, from how far the function reached at several sizes."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence


def _candidates(names: Sequence[str], values: Sequence[Mapping[str, int]]) -> Iterator[tuple[str, list[int]]]:
    """Each with its value at every size, the plainest first."""
    for count in (1, 2, 3):
        for factors in itertools.combinations_with_replacement(names, count):
            products = [math.prod(one[name] for name in factors) for one in values]
            yield "*".join(factors), products
            for other in names:
                yield (
                    f"{'*'.join(factors)}+{other}",
                    [product + one[other] for product, one in zip(products, values, strict=True)],
                )
            for k in range(1, 65):
                yield f"{'*'.join(factors)}+{k}", [product + k for product in products]
                yield f"{k + 1}*{'*'.join(factors)}", [(k + 1) * product for product in products]
            for halo in (1, 2, 4) if count > 1 else ():
                yield (
                    "*".join(f"({name}+{halo})" for name in factors),
                    [math.prod(one[name] + halo for name in factors) for one in values],
                )


def guess(needed: Sequence[int], values: Sequence[Mapping[str, int]]) -> str | None:
    """The shortest that is long enough at every size. `values` has the integer parameters at each."""
    if len(set(needed)) == 1 and len({tuple(one.values()) for one in values}) > 1:
        named = [name for name in values[0] if all(one[name] == needed[0] for one in values)]
        return named[0] if named else str(needed[0])
    fitting = [
        # A stencil stops short of its last row, so a plain product is preferred to one that is a little
        # tighter.
        (
            sum(map(math.log, lengths)) / len(lengths)
            + 0.02 * sum(map(text.count, "+("))
            + 0.01 * text[0].isdigit(),
            text,
        )
        for text, lengths in _candidates(list(values[0])[:6], values)
        if all(length >= least for length, least in zip(lengths, needed, strict=True))
    ]
    return min(fitting, key=lambda found: found[0])[1] if fitting else None
