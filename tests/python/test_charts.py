"""What a reader sees in the charts of the recorded run."""

import itertools

import pytest
from matplotlib.text import Text

from lanewarp import results
from lanewarp.charts import save
from lanewarp.charts.parts import LOOKS
from lanewarp.report import page
from machines import RECORDED


@pytest.fixture(scope="module")
def drawings():
    planned = page.plan({"H200": results.load(RECORDED / "full.json.gz")})
    return {drawing.chart.name: drawing for drawing in planned.drawings}


def misplaced_labels(drawing, monkeypatch):
    """Those that cover another or leave the figure."""
    boxes, draw = [], Text.draw

    def record(label, renderer):
        draw(label, renderer)
        if label.get_visible() and label.get_text().strip() and label.get_rotation() % 90 == 0:
            boxes.append((label.get_text(), label.get_window_extent(renderer).padded(-0.5)))

    with save.laid_out(drawing) as figure, monkeypatch.context() as patched:
        patched.setattr(Text, "draw", record)
        figure.draw_without_rendering()
    outside = [words for words, box in boxes if not all(figure.bbox.contains(*at) for at in box.corners())]
    return outside + [
        (a, b) for (a, one), (b, other) in itertools.combinations(boxes, 2) if one.overlaps(other)
    ]


@pytest.mark.parametrize("name", ["answer", "steps-reduce-f32", "throughput-add-f32", "shared-memory"])
def test_no_label_covers_another(drawings, name, monkeypatch):
    assert misplaced_labels(drawings[name], monkeypatch) == []


def test_selectivities_are_in_order(drawings):
    with save.laid_out(drawings["claim-simd-masks"]) as figure:
        names = [label.get_text() for label in figure.axes[0].get_xticklabels()]
    assert names == ["0% random", "10% random", "50% random", "100% random", "50% sorted"]
    with save.laid_out(drawings["inputs-cond_add-f32"]) as figure:
        shares = [float(label.get_text().partition(":")[2]) for label in figure.axes[0].get_yticklabels()]
    assert shares == sorted(shares)


def test_places_differ_in_colour_and_in_shape():
    assert len({look.colour for look in LOOKS.values()}) == len(LOOKS)
    assert len({(look.marker, look.hollow) for look in LOOKS.values()}) == len(LOOKS)
