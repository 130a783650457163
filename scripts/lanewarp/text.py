"""Quantities and tables as people read them."""

import re
from collections.abc import Sequence
from decimal import Decimal

from lanewarp.stats import Estimate
from lanewarp.terminal import printable as printable

_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}


def number(value: float) -> str:
    """Three significant digits, never with an exponent."""
    rounded = float(f"{value:.3g}")
    if rounded == 0 or abs(rounded) >= 100:
        return f"{rounded:,.0f}"
    return f"{rounded:.{2 - int(f'{rounded:e}'.split('e')[1])}f}"


def seconds(value: float) -> str:
    rounded = float(f"{value:.3g}")
    for unit, scale in (("s", 1.0), ("ms", 1e-3), ("us", 1e-6)):
        if rounded >= scale:
            return f"{number(rounded / scale)} {unit}"
    return f"{number(rounded * 1e9)} ns"


def size(n: int) -> str:
    """`2^20` for a power of two, otherwise `1,000,003`."""
    return f"2^{n.bit_length() - 1}" if n >= 1024 and n & (n - 1) == 0 else f"{n:,}"


def byte_count(count: float) -> str:
    for unit in ("B", "KiB", "MiB"):
        if count < 1024:
            return f"{count:.4g} {unit}"
        count /= 1024
    return f"{count:.4g} GiB"


def with_interval(estimate: Estimate) -> str:
    """`1.24 (1.20 to 1.31)`."""
    if estimate.low is None or estimate.high is None:
        return f"{number(estimate.value)} (no interval)"
    return f"{number(estimate.value)} ({number(estimate.low)} to {number(estimate.high)})"


def seconds_with_interval(estimate: Estimate) -> str:
    """`241 us (240 to 243)`, all in the median's unit."""
    value, unit = seconds(estimate.value).split()
    _, interval = with_interval(estimate.scaled(_PER_SECOND[unit])).split(" ", 1)
    return f"{value} {unit} {interval}"


def percent(share: float) -> str:
    return f"{100 * share:.0f}%" if share >= 0.095 else f"{100 * share:.1f}%"


def is_clear(share: Estimate) -> bool:
    """Not if its interval spans a factor of 10, or of 2 and 100 points, as a disturbed case's may."""
    low, high = share.bounds or (share.value, share.value)
    return high <= 2 * low or high <= min(10 * low, low + 1)


def share_with_interval(share: Estimate) -> str:
    """`94% (92 to 95)`, or `unclear`."""
    if share.bounds is None:
        return percent(share.value)
    low, high = (percent(end).removesuffix("%") for end in share.bounds)
    return f"{percent(share.value)} ({low} to {high})" if is_clear(share) else "unclear"


def with_mu(words: str) -> str:
    """Microseconds as print has them."""
    return re.sub(r"\bus\b", "\N{GREEK SMALL LETTER MU}s", words)


def natural(words: str) -> tuple[tuple[float, str], ...]:
    """A key by which `0.5` comes after `0.01`, and `stride-16` after `stride-2`."""
    pieces = re.split(r"((?:^-)?\d+(?:\.\d+)?(?:e[+-]?\d+)?)", words)
    return tuple((float(piece), "") if k % 2 else (0, piece) for k, piece in enumerate(pieces))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: Sequence[str]) -> str:
    """`a, b and c`."""
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def slug(text: str) -> str:
    """Safe as part of a file's name, whatever the text."""
    return re.sub(r"[^A-Za-z0-9_]+", "-", text).strip("-")[:80]


def parse_count(text: str) -> int | None:
    """`1000003`, `1e6`, `2^20` or `64M`, as the program reads them. None unless whole and positive."""
    digits = text.strip().lower()
    if power := re.fullmatch(r"(\d{1,9})\^(\d{1,2})", digits):
        value = Decimal(int(power[1]) ** int(power[2]))
    elif plain := re.fullmatch(r"\+?((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,2})?)([kmg]?)", digits):
        value = Decimal(plain[1]) * 1000 ** ("", "k", "m", "g").index(plain[2])
    else:
        return None
    return int(value) if 1 <= value < 2**63 and value == int(value) else None


def plain_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Aligned columns for a terminal."""
    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(len(line[k]) for line in lines) for k in range(len(header))]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
