"""Figures laid out by HoloViews, which is imported only when one is first asked for."""

from collections.abc import Callable
from typing import Any

from descentlab.app.plots.figures import Figure
from descentlab.core.interrupts import checkpoint


def holoviews_figure(compose: Callable[[Any], dict[str, Any]], **options: Any) -> Figure:
    """Overlay the elements that `compose` makes. Each becomes a layer with that name."""
    checkpoint(seconds_ahead=2)
    import holoviews as hv
    import holoviews.plotting.bokeh

    elements = compose(hv)
    overlay = hv.Overlay(list(elements.values()))
    overlay = overlay.opts(show_legend=False, default_tools=[], backend="bokeh", **options)
    plot = hv.render(overlay, backend="bokeh")
    plot.update(tools=[], output_backend="canvas")
    for name, renderer in zip(elements, plot.renderers, strict=True):
        renderer.data_source.update(name=name, data={key: [] for key in renderer.data_source.data})
    return Figure(plot)
