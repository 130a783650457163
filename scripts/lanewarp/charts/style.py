"""What all charts share: one colour for each side and variant, and the form in which a chart is handed on."""

from collections.abc import Callable
from dataclasses import dataclass

from matplotlib.figure import Figure

# From Okabe and Ito's colour-blind-safe palette, with shades: cool for the CPU, warm for the GPU.
SIDE_COLOURS = {"cpu": "#0072B2", "gpu": "#D55E00"}
VARIANT_COLOURS = {
    "scalar": "#999999",
    "auto": "#009E73",
    "simple": "#6A3D9A",
    "sse2": "#A6D4F2",
    "sse4.2": "#7EC1EC",
    "avx": "#56B4E9",
    "avx2": "#2B93CE",
    "avx512": "#0072B2",
    "neon": "#0072B2",
    "naive": "#E6C800",
    "shared": "#E69F00",
    "strided": "#8C510A",
    "vendor": "#CC79A7",
    "tuned": "#D55E00",
    "ported": "#A23B00",
}
LIMIT_COLOUR = "#444444"


def text_points(inches: float) -> float:
    """The size of the labels in a figure that is so wide. A journal's column gets that of its captions."""
    return 9 if inches > 4 else 8


def legend_points(inches: float) -> float:
    return text_points(inches) - 1


@dataclass(frozen=True)
class Chart:
    """Not drawn until it is saved. `draw` gets an empty figure with the common style and constrained layout,
    and adds axes; the title and the run's label are added for it."""

    name: str
    """The files' stem."""
    title: str
    """The chart's one message."""
    draw: Callable[[Figure], None]
    inches: tuple[float, float] = (6.4, 4.0)
    """With half an inch for title and label. The figure grows or shrinks by what they really need."""
