// Bokeh does work on every paint that these plots never need. These are BokehJS internals, so
// pyproject.toml caps Bokeh's version, and tests/browser/test_patches.py has a test for each.

const nothing = () => {};
const SPARE_GLYPHS = ["decimated_glyph", "selection_glyph", "nonselection_glyph", "muted_glyph"];

export function takeShortcuts(view) {
  paintAtOnce(view);
  // Bokeh would ask the page's CSS about each colour and font, and the lab sets none there.
  Bokeh.require("core/visuals/visual").VisualProperties.prototype._get_css_value = () => "";
  // The axes need measuring only when they are to be painted again, and not for each new path.
  const measureAxes = view._invalidate_layout_if_needed.bind(view);
  view._invalidate_layout_if_needed = () => view._invalidate_all && measureAxes();
  // Bokeh adds the frame to the canvas's last path, which here would be the previous contours.
  const paintOutline = view._paint_outline.bind(view);
  view._paint_outline = (pen, box) => {
    pen.beginPath();
    paintOutline(pen, box);
  };

  for (const renderer of view.computed_renderer_views) {
    // The moving layers have a canvas of their own (app/figures/layers.py), which Bokeh does not clip.
    if (renderer.model.level === "overlay" && renderer.model.data_source?.name !== "labels") {
      Object.defineProperty(renderer, "needs_clip", { value: true });
    }
    renderer.update_position = nothing; // It places HTML over the layer, and there is none.
    if (!renderer.glyph) continue;
    // Nothing is ever selected or muted, so the copies for those looks need no data.
    for (const name of SPARE_GLYPHS) {
      Object.assign(renderer[name], { set_data: nothing, set_visuals: nothing, after_visuals: nothing, map_data: nothing });
    }
    // It is quicker to draw a few hundred points than to look up which of them are in view.
    renderer.glyph._mask_data = null;
  }
}

// Bokeh would wait for the next animation frame, and so miss it. Paint as soon as the data is in.
function paintAtOnce(view) {
  const loading = [];
  let pending = null;
  for (const renderer of view.computed_renderer_views.filter(({ glyph }) => glyph)) {
    const update = renderer.update_data.bind(renderer);
    renderer.update_data = (...indices) => loading.push(update(...indices));
  }
  async function paint() {
    do await loading.pop(); while (loading.length);
    pending = null;
    if (view.el.isConnected) view.repaint();
  }
  const { stop } = view.throttled_paint;
  view.throttled_paint = Object.assign(() => pending ??= paint(), { stop });
}
