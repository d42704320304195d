// The actions that the page has. Their keys come from the terminal's default keymap.
import { fitSelection, followLink } from './details.js';
import { byId, facts, fill, make } from './dom.js';
import { stepBookmark, undoBookmark } from './panel_bookmarks.js';
import { stepMatch } from './panel_search.js';
import { KEYMAP } from './program.js';
import { seek, shown, strips, toggleFold } from './rows.js';
import { callForAll, isServed } from './source.js';
import { complain, say } from './status.js';
import { scrollToRow } from './timeline.js';
import { centre, focusTime, openPanel, pan, point, setFilter, show, view, visit, zoom } from './view.js';

/** Each key's action. */
const KEYS = new Map([...KEYMAP.matchAll(/^bind +global +(\S+) +(\S+)/gm)].map(([, key, action]) => [key, action]));
/** The keymap's names for keys, where the browser's differ. @type {Record<string, string>} */
const KEY_NAMES = { PageUp: 'PgUp', PageDown: 'PgDn', 'S-Tab': 'BTab' };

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

/** @param {(iterations: Row[]) => Row | undefined} choose */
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

const SERVED_ONLY = true;

/**
 * Actions, their help, and what they do; a pair of actions gives that -1 and 1.
 * @type {[string, string, (direction: 1 | -1) => unknown, boolean?][]}
 */
const ACTIONS = [
  ['pan-left pan-right', 'pan', (direction) => pan(direction / 10)],
  ['page-left page-right', 'pan by a window', pan],
  ['zoom-out zoom-in', 'zoom out and in', (direction) => zoom(1.5 ** -direction, focusTime())],
  ['fit-selection', 'zoom to the selection', fitSelection],
  ['fit-all', 'fit all', () => show(view.bounds)],
  ['start end', 'to the start and the end', (direction) => centre(direction * Number.MAX_SAFE_INTEGER)],
  ['up down', 'to another row', stepRow],
  ['previous-event next-event', 'to another event in the row', stepEvent],
  ['toggle-fold', 'fold or unfold', () => toggleFold(shown[cursorIndex()])],
  ['follow-link', 'from work to its launch, and back', followLink, SERVED_ONLY],
  ['previous-iteration next-iteration', 'to another iteration', stepIteration, SERVED_ONLY],
  ['slowest', 'to the slowest iteration, and then the next', goToSlowest, SERVED_ONLY],
  ['filter', 'filter', () => byId('filter').focus(), SERVED_ONLY],
  ['clear', 'clear the selection, then the filter', clear],
  ['search', 'search', () => enter('search')],
  ['previous-match next-match', 'to another match', stepMatch],
  ['bookmark', 'make a bookmark', () => enter('bookmarks'), SERVED_ONLY],
  ['bookmarks', 'bookmarks', () => openPanel('bookmarks')],
  ['previous-bookmark next-bookmark', 'to another bookmark', stepBookmark],
  ['undo', 'undo a change to the bookmarks', undoBookmark, SERVED_ONLY],
  ['switch-pane', 'give the keys to the tree; Escape takes them back', () => enter('tree', 'table')],
  ['maximise', 'maximise the timeline', () => document.body.classList.toggle('maximised')],
  ['findings review', 'findings and rounds', () => openPanel('findings')],
  ['compare', 'compare', () => enter('compare'), SERVED_ONLY],
  ['reports', 'reports', () => openPanel('reports'), SERVED_ONLY],
  ['kernel-report', 'Nsight Compute', () => openPanel('kernels'), SERVED_ONLY],
  ['schema', 'schema and SQL', () => openPanel('schema'), SERVED_ONLY],
  ['command', 'ask', () => enter('ask'), SERVED_ONLY],
  ['help', 'keys', () => openPanel('keys')],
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
  const action = KEYS.get(KEY_NAMES[key] ?? key) ?? '';
  const entry = ACTIONS.find(([actions]) => actions.split(' ').includes(action));
  if (!entry) return;
  event.preventDefault();
  await entry[2](entry[0].split(' ')[0] === action ? -1 : 1);
}

export function startKeys() {
  addEventListener('keydown', (event) => press(event).catch(complain));
}

/** @param {HTMLElement} root */
export function keysPanel(root) {
  /** @param {string} action */
  const keysOf = (action) => [...KEYS.keys()].filter((key) => KEYS.get(key) === action).join(' ');
  const pairs = ACTIONS.filter(([, , , needsServer]) => isServed || !needsServer)
    .map(([actions, help]) => [make('kbd', {}, actions.split(' ').map(keysOf).join('\u2003')), help]);
  const half = Math.ceil(pairs.length / 2);
  fill(root, make('div', { className: 'columns narrow' }, facts(pairs.slice(0, half)), facts(pairs.slice(half))));
}
