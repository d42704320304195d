// The terminal's default keys, for the actions that the page has. The help comes from the same list.
import { fitSelection, followLink } from './details.js';
import { byId, facts, fill, make } from './dom.js';
import { stepBookmark, undoBookmark } from './panel_bookmarks.js';
import { stepMatch } from './panel_search.js';
import { seek, shown, strips, toggleFold } from './rows.js';
import { callForAll, isServed } from './source.js';
import { complain, say } from './status.js';
import { scrollToRow } from './timeline.js';
import { centre, focusTime, openPanel, pan, point, setFilter, show, view, visit, zoom } from './view.js';

/** The first keys of the bindings that an exported page has no data for. */
const SERVED_ONLY = ['o', '{', 'O', '/', 'B', 'u', 'c', 'r', 'K', 'R', ':'];

/** Where the iteration starts that O last went to. @type {number | undefined} */
let lastSlowest;

function cursorIndex() {
  return Math.max(shown.findIndex((row) => row.row === view.row), 0);
}

/** @param {number} rows */
function stepRow(rows) {
  const index = Math.max(0, Math.min(cursorIndex() + rows, shown.length - 1));
  view.row = shown[index].row;
  scrollToRow(index);
  point(focusTime());
}

/** To the next thing that the cursor's row draws. @param {1 | -1} direction */
function stepEvent(direction) {
  const row = shown[cursorIndex()];
  const strip = strips.get(row.row);
  if (!strip) return;
  const from = view.cursor === focusTime() ? view.cursor : view.window.start;
  let index = Math.min(seek(strip, from), strip.pieces.length - 1);
  while (strip.pieces[index] && (strip.origin + strip.pieces[index][0] - from) * direction <= 0) index += direction;
  const piece = strip.pieces[index];
  if (!piece) return pan(direction / 2);
  const start = strip.origin + piece[0];
  if (start < view.window.start || start > view.window.end) centre(start);
  point(start, piece[2] < 0 ? null : { file: row.file, id: piece[2] });
}

/** @param {(iterations: import('./source.js').Row[]) => import('./source.js').Row | undefined} choose */
async function goToIteration(choose) {
  const { rows, notes } = await callForAll('report_iterations');
  const chosen = choose(rows);
  if (!chosen) return say(rows.length ? 'There is no further iteration.' : notes[0]);
  visit({ start: chosen.window_start_ns, end: chosen.window_end_ns });
  return say(chosen.name);
}

/** @param {1 | -1} direction */
function stepIteration(direction) {
  const from = view.cursor ?? -direction * Infinity;
  return goToIteration((all) => all.filter((each) => (each.window_start_ns - from) * direction > 0).at(direction > 0 ? 0 : -1));
}

/** From one that is shown already, to the next slowest. */
function goToSlowest() {
  return goToIteration((all) => {
    const ranked = all.filter((each) => each.slowness_rank).sort((a, b) => a.slowness_rank - b.slowness_rank);
    const at = view.cursor === lastSlowest ? ranked.findIndex((each) => each.window_start_ns === lastSlowest) : -1;
    lastSlowest = ranked[at + 1]?.window_start_ns;
    return ranked[at + 1];
  });
}

/** Opens a panel, with the focus on its first field. @param {string} name @param {string} [selector] */
function enter(name, selector = 'input') {
  openPanel(name);
  /** @type {HTMLElement | null} */ (byId(`panel-${name}`)?.querySelector(selector))?.focus();
}

function clear() {
  if (view.selected) point(view.cursor);
  else setFilter('');
}

/** Keys, help and an action; a pair of keys gives it -1 and 1. @type {[string, string, (direction: 1 | -1) => unknown][]} */
const BINDINGS = [
  ['Left Right', 'pan', (direction) => pan(direction / 10)],
  ['PageUp PageDown', 'pan by a window', pan],
  ['S-Left S-Right', 'the same', pan],
  ['- +', 'zoom out and in', (direction) => zoom(1.5 ** -direction, focusTime())],
  ['_ =', 'the same', (direction) => zoom(1.5 ** -direction, focusTime())],
  ['f', 'zoom to the selection', fitSelection],
  ['0', 'fit all', () => show(view.bounds)],
  ['g G', 'to the start and the end', (direction) => centre(direction * Number.MAX_SAFE_INTEGER)],
  ['Home End', 'the same', (direction) => centre(direction * Number.MAX_SAFE_INTEGER)],
  ['Up Down', 'to another row', stepRow],
  ['k j', 'the same', stepRow],
  ['S-Tab Tab', 'to another event in the row', stepEvent],
  ['Space', 'fold or unfold', () => toggleFold(shown[cursorIndex()])],
  ['o', 'from work to its launch, and back', followLink],
  ['{ }', 'to another iteration', stepIteration],
  ['O', 'to the slowest iteration, and then the next', goToSlowest],
  ['/', 'filter', () => byId('filter').focus()],
  ['Escape', 'clear the selection, then the filter', clear],
  ['F', 'search', () => enter('search')],
  ['N n', 'to another match', stepMatch],
  ['B', 'make a bookmark', () => enter('bookmarks')],
  ["'", 'bookmarks', () => openPanel('bookmarks')],
  [', .', 'to another bookmark', stepBookmark],
  ['u', 'undo a change to the bookmarks', undoBookmark],
  ['t', 'give the keys to the tree; Escape takes them back', () => enter('tree', 'table')],
  ['T', 'maximise the timeline', () => document.body.classList.toggle('maximised')],
  ['! V', 'findings and rounds', () => openPanel('findings')],
  ['c', 'compare', () => enter('compare')],
  ['r', 'reports', () => openPanel('reports')],
  ['K', 'Nsight Compute', () => openPanel('kernels')],
  ['R', 'schema and SQL', () => openPanel('schema')],
  [':', 'ask', () => enter('ask')],
  ['? h', 'keys', () => openPanel('keys')],
];

/** @param {KeyboardEvent} event */
async function press(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const name = event.key === ' ' ? 'Space' : event.key.replace('Arrow', '');
  const key = event.shiftKey && name.length > 1 ? `S-${name}` : name;
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  if (target !== document.body && key === 'Escape') return target.blur();
  if (target.matches('input, textarea, select')) return;
  if (target !== document.body && ['Tab', 'Space'].includes(name)) return;
  const binding = BINDINGS.find(([keys]) => keys.split(' ').includes(key));
  if (!binding) return;
  event.preventDefault();
  await binding[2](binding[0].split(' ')[0] === key ? -1 : 1);
}

export function startKeys() {
  addEventListener('keydown', (event) => press(event).catch(complain));
}

/** @param {HTMLElement} root */
export function keysPanel(root) {
  const pairs = BINDINGS.filter(([keys]) => isServed || !SERVED_ONLY.includes(keys.split(' ')[0]))
    .map(([keys, help]) => [make('kbd', {}, keys.replace(' ', '\u2003')), help]);
  const half = Math.ceil(pairs.length / 2);
  fill(root, make('div', { className: 'columns narrow' }, facts(pairs.slice(0, half)), facts(pairs.slice(half))));
}
