// Where the page is: the window, the cursor and the filter that all its parts share.

const SHORTEST_WINDOW_NS = 20;

export const view = {
  bounds: { start: 0, end: 1 },
  window: { start: 0, end: 1 },
  /** @type {number | null} */
  cursor: null,
  /** The cursor's row, as `lanes` numbers them. */
  row: 0,
  /** @type {EventName | null} */
  selected: null,
  filter: '',
  regex: false,
  panel: 'tree',
  /** The lanes that are not folded as they were at first. @type {Set<number>} */
  toggled: new Set(),
  /** @type {Row[]} */
  bookmarks: [],
};

const changes = new EventTarget();

/** @param {Change[]} kinds @param {() => unknown} listener */
export function watch(kinds, listener) {
  for (const kind of kinds) changes.addEventListener(kind, listener);
}

/** @param {Change} kind */
export function announce(kind) {
  changes.dispatchEvent(new Event(kind));
}

/** @param {number} value @param {number} least @param {number} most */
export function clamp(value, least, most) {
  return Math.max(least, Math.min(value, most));
}

export function windowLength() {
  return view.window.end - view.window.start;
}

/** @param {number} length */
function allowedLength(length) {
  return Math.min(Math.max(length, SHORTEST_WINDOW_NS), view.bounds.end - view.bounds.start);
}

/** Shows a span, or as near to it as the bounds allow. @param {Span} span */
export function show(span) {
  const length = allowedLength(span.end - span.start);
  const start = clamp(span.start, view.bounds.start, view.bounds.end - length);
  view.window = { start, end: start + length };
  announce('window');
}

/** @param {number} share of the window */
export function pan(share) {
  const shift = share * windowLength();
  show({ start: view.window.start + shift, end: view.window.end + shift });
}

/** @param {number} factor @param {number} time stays where it is on the screen */
export function zoom(factor, time) {
  const length = allowedLength(windowLength() * factor);
  const start = time - ((time - view.window.start) / windowLength()) * length;
  show({ start, end: start + length });
}

/** @param {number} time */
export function centre(time) {
  pan((time - view.window.start) / windowLength() - 0.5);
}

/** Shows a span with a margin, or a moment in the middle. @param {Span} span */
export function fit({ start, end }) {
  const margin = (end - start) / 16;
  if (margin) show({ start: start - margin, end: end + margin });
  else centre(start);
}

/** @param {number | null} time @param {EventName | null} [event] */
export function point(time, event = null) {
  view.cursor = time;
  view.selected = event;
  announce('cursor');
}

/** @param {Span} span @param {EventName | null} [event] */
export function visit(span, event = null) {
  fit(span);
  point(span.start, event);
}

/** The cursor, or the middle where it is out of view. */
export function focusTime() {
  const { cursor, window: { start, end } } = view;
  return cursor !== null && cursor >= start && cursor <= end ? cursor : (start + end) / 2;
}

/** @param {string} pattern @param {boolean} [regex] */
export function setFilter(pattern, regex = false) {
  if (pattern === view.filter && regex === view.regex) return;
  view.filter = pattern;
  view.regex = regex;
  announce('filter');
}

export function filterArguments() {
  return view.filter ? { filter: view.filter, ...(view.regex && { regex: true }) } : {};
}

/** @param {string} name */
export function openPanel(name) {
  view.panel = name;
  announce('panel');
}
