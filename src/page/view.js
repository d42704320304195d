// Where the page is: the window, the cursor and the scope that all its parts share.

const SHORTEST_WINDOW_NS = 20;

export const view = {
  bounds: { start: 0, end: 1 },
  window: { start: 0, end: 1 },
  /** @type {number | null} */
  cursor: null,
  /** The cursor's row, as `lanes` numbers them. */
  row: 0,
  /** @type {Chosen | null} */
  selected: null,
  /** The cursor's step, as --iteration takes it. @type {string | null} */
  step: null,
  /** What [ and ] have marked. @type {Span | null} */
  range: null,
  /** The filter and the other scope flags, as a call's arguments. @type {Row} */
  scope: {},
  /** How many events that keeps, if it picks any. @type {number | null} */
  matches: null,
  lightsPath: false,
  /** The lanes that are not folded as they were at first. @type {number[]} */
  toggled: [],
  /** @type {number[]} */
  pinned: [],
  /** @type {number[]} */
  hidden: [],
  /** Pairs of lanes that have changed places, in that order. @type {number[]} */
  swapped: [],
  showsAll: false,
  panel: 'tree',
  /** @type {string | null} */
  marker: null,
  /** @type {Row[]} */
  bookmarks: [],
  /** The one that was last saved or opened. */
  bookmark: '',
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

/** @param {number | null} time @param {Chosen | null} [event] */
export function point(time, event = null) {
  view.cursor = time;
  view.selected = event;
  announce('cursor');
}

/** Says so only if it is another. @template {keyof typeof view} Key
 * @param {Key} key @param {typeof view[Key]} value @param {Change} kind */
export function change(key, value, kind) {
  if (JSON.stringify(view[key]) === JSON.stringify(value)) return;
  view[key] = value;
  announce(kind);
}

/** The cursor, or the middle where it is out of view. */
export function focusTime() {
  const {
    cursor,
    window: { start, end },
  } = view;
  return cursor !== null && cursor >= start && cursor <= end ? cursor : (start + end) / 2;
}

/** @param {string} name */
export function openPanel(name) {
  view.panel = name;
  announce('panel');
}

/**
 * Like watch(), for what fills a panel: changes in quick succession count as one, and a hidden panel
 * catches up once it shows.
 * @param {HTMLElement} root @param {Change[]} kinds @param {() => unknown} refresh
 */
export function watchWhileShown(root, kinds, refresh, delayMs = 40) {
  let timer = 0;
  let isStale = false;
  function catchUp() {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (!isStale || root.hidden) return;
      isStale = false;
      refresh();
    }, delayMs);
  }
  watch(kinds, () => (isStale = true));
  watch([...kinds, 'panel'], catchUp);
}
