"""A chart as the bytes of an image, from any thread."""

import io
import threading
import warnings
from typing import Literal

import matplotlib as mpl
from matplotlib.figure import Figure

from rshap_widget.plots.chart import Chart
from rshap_widget.plots.matplotlib_renderer import draw, figure_size

_DRAWING = threading.Lock()
# Without a date or a version in it, one chart is always the same bytes.
_NO_METADATA = {"svg": ["Date", "Creator", "Format", "Type"], "png": ["Software"]}


def image(chart: Chart, form: Literal["svg", "png"]) -> bytes:
    """In SVG, text stays text, so the reader's own fonts draw any script."""
    figure = Figure(figure_size(chart), dpi=110, layout="constrained")
    content = io.BytesIO()
    with (
        _DRAWING,
        mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "rshap"}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        draw(chart, figure.add_subplot())
        figure.savefig(content, format=form, metadata=dict.fromkeys(_NO_METADATA[form]))
    return content.getvalue()
