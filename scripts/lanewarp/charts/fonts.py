"""A small copy of the charts' font. Every PDF embeds the letters that it uses, and to pick them from the
whole font takes longer than to draw the chart."""

import atexit
import functools
import shutil
import string
import tempfile
from pathlib import Path

from fontTools import subset
from matplotlib import font_manager

_WHOLE = "DejaVu Sans"
_SMALL = "DejaVu Sans Latin"
_LETTERS = string.printable + "⁰¹²³⁴⁵⁶⁷⁸⁹…\N{GREEK SMALL LETTER MU}\N{EN DASH}\N{MINUS SIGN}"


@functools.cache
def families() -> list[str]:
    """For Matplotlib's `font.family`. Any other letter comes from the whole font."""
    folder = Path(tempfile.mkdtemp(prefix="lanewarp-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    options = subset.Options(legacy_kern=True, notdef_outline=True, glyph_names=True)
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH", "FFTM"]
    for weight in ("normal", "bold"):
        whole = font_manager.findfont(font_manager.FontProperties(family=[_WHOLE], weight=weight))
        with subset.load_font(str(whole), options) as font:
            subsetter = subset.Subsetter(options)
            subsetter.populate(text=_LETTERS)
            subsetter.subset(font)
            font.save(path := folder / f"{weight}.ttf")
        font_manager.fontManager.ttflist.insert(
            0, font_manager.FontEntry(str(path), name=_SMALL, weight=weight, size="scalable")
        )
    return [_SMALL, "sans-serif"]
