// Fits the figures, which Python styles for a light page at normal size, to the page as it is.

// Light (see app/plots/figures.py) to dark (see css/theme.css).
const DARK = {
  "#1b2230": "#e8ecf3", "#5b6577": "#a3adbd", "#0b62c4": "#62a8ff", "#c75300": "#ff9a47",
  "#ffffff": "#14181f", "#d5dae3": "#39414f", "#a3bbdd": "#41608f",
};
const SIZES = new Set(["line_width", "size"]);
const systemDark = matchMedia("(prefers-color-scheme: dark)");

export class Look {
  constructor(dark, scale) {
    Object.assign(this, { dark, scale, name: `${dark}/${scale}` });
  }

  static ofPage() {
    const root = document.documentElement;
    const chosen = root.dataset.theme;
    const dark = chosen === "dark" || (chosen !== "light" && systemDark.matches);
    return new Look(dark, parseFloat(getComputedStyle(root).fontSize) / 16);
  }

  static onChange(callback) {
    systemDark.addEventListener("change", callback);
    addEventListener("resize", callback);
  }

  colour(light) {
    const dark = this.dark && DARK[light.slice(0, 7)];
    return dark ? dark + light.slice(7) : light;
  }

  // A copy of a figure's JSON with its colours swapped and its sizes scaled.
  restyle(value, key = "") {
    if (typeof value === "number") return SIZES.has(key) ? value * this.scale : value;
    if (typeof value === "string") {
      return /^\d+px$/.test(value) ? `${parseInt(value) * this.scale}px` : this.colour(value);
    }
    if (Array.isArray(value)) return value.map((item) => this.restyle(item));
    if (value === null || typeof value !== "object") return value;
    const restyled = ([name, item]) => [name, this.restyle(item, name === "value" ? key : name)];
    return Object.fromEntries(Object.entries(value).map(restyled));
  }
}
