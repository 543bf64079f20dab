// Keeps the address bar holding the link to what is on screen.

const PAUSE = 320; // Safari refuses more than 100 changes in 30 seconds.
const DELAY = 80; // Changing the address takes milliseconds, so the plots go first.
let timer = 0, waiting = null, written = -Infinity;

export const readAddress = () => Object.fromEntries(new URLSearchParams(location.search));

export function queryText(query) {
  const readable = (text) => encodeURIComponent(text).replace(/%2C|%3B|%3A|%2F/g, decodeURIComponent);
  return Object.entries(query).map(([key, value]) => `${readable(key)}=${readable(value)}`).join("&");
}

// As the browser itself spells it, so that it can be compared with the address bar.
function addressOf(query) {
  const { pathname, search } = Object.assign(new URL(location.href), { search: queryText(query) });
  return pathname + search;
}

export function writeAddress(query) {
  waiting = query;
  timer ||= setTimeout(() => {
    timer = 0;
    if (addressOf(waiting) === location.pathname + location.search) return;
    history.replaceState(null, "", addressOf(waiting));
    written = performance.now();
  }, Math.max(DELAY, written + PAUSE - performance.now()));
}

// A place that Back returns from. A frame shares its host's history, so it never adds one.
export function markPlace() {
  if (window.top !== window) return;
  if (waiting) history.replaceState(null, "", addressOf(waiting));
  history.pushState(null, "", location.href);
}
