// The actions that the page has. Their keys come from the terminal's default keymap.
import { copyName, explainKernel, followLink } from './details.js';
import { byId, facts, fill, make } from './dom.js';
import { duration } from './format.js';
import { cycle, sortByNext, stepItem } from './list_keys.js';
import { askReason } from './panel_loop.js';
import { undoBookmark } from './panel_bookmarks.js';
import { askWhatIf } from './panel_commands.js';
import { stepMatch } from './panel_search.js';
import { jumpBack, setScope, take } from './place.js';
import { KEYMAP } from './program.js';
import { moveLane, shown, toggleLane } from './rows.js';
import { isServed } from './source.js';
import { complain, say } from './status.js';
import { revealCursor } from './timeline.js';
import {
  announce,
  centre,
  change,
  clamp,
  focusTime,
  openPanel,
  pan,
  point,
  show,
  view,
  windowLength,
  zoom,
} from './view.js';

/** Each key's action. */
const KEYS = new Map([...KEYMAP.matchAll(/^bind +global +(\S+) +(\S+)/gm)].map(([, key, action]) => [key, action]));
/** The keymap's names for keys, where the browser's differ. @type {Record<string, string>} */
const KEY_NAMES = { PageUp: 'PgUp', PageDown: 'PgDn', 'S-Tab': 'BTab' };

function cursorIndex() {
  return Math.max(
    shown.findIndex((row) => row.row === view.row),
    0,
  );
}

/** @param {number} rows */
function stepRow(rows) {
  view.row = shown[clamp(cursorIndex() + rows, 0, shown.length - 1)].row;
  revealCursor();
  point(focusTime());
}

function hideLane() {
  const index = cursorIndex();
  const { lane, name } = shown[index];
  toggleLane('hidden', lane);
  if (!shown.length) return toggleLane('hidden', lane);
  view.row = shown[Math.min(index, shown.length - 1)].row;
  point(focusTime());
  return say(view.hidden.includes(lane) ? `${name} is hidden; U shows all lanes` : `${name} is back`);
}

/** @param {1 | -1} side */
function markRange(side) {
  const time = focusTime();
  const other = (side < 0 ? view.range?.end : view.range?.start) ?? time;
  view.range =
    (other - time) * side < 0
      ? { start: Math.min(time, other), end: Math.max(time, other) }
      : { start: time, end: time };
  announce('cursor');
  const length = view.range.end - view.range.start;
  say(
    length
      ? `The range is ${duration(length)}; reports and the flame graph can cover it.`
      : 'Now move the cursor, and mark the other end.',
  );
}

/** A tab that a key has opened gets Up, Down and Enter, until the timeline is clicked. */
let keyedPanel = '';
/** What is typed before a field can take it must not act as keys. */
let isEntering = false;

/** @param {string} name */
function opens(name) {
  return () => openPanel((keyedPanel = name));
}

/** Opens a panel, with the focus on the first field that there is of some.
 * @param {string} name @param {...string} selectors */
async function enter(name, ...selectors) {
  opens(name)();
  const root = byId(`panel-${name}`);
  const find = () =>
    /** @type {HTMLInputElement | undefined} */ (
      [...selectors, selectors.length ? '' : 'input']
        .map((selector) => selector && root.querySelector(selector))
        .find(Boolean)
    );
  isEntering = true;
  await root.mounted;
  while (!find() && !root.hidden && root.querySelector('[aria-busy="true"]')) await new Promise(requestAnimationFrame);
  isEntering = false;
  const field = find();
  field?.focus();
  if (field?.matches('textarea')) field.setSelectionRange(field.value.length, field.value.length);
  return field;
}

/** @param {number} direction 0 for Enter @param {() => unknown} otherwise */
function inListOr(direction, otherwise) {
  return (keyedPanel === view.panel && view.panel !== 'tree' && stepItem(direction)) || otherwise();
}

/** The window follows once the cursor is near its edge. @param {1 | -1} direction */
function stepCursor(direction) {
  const time = focusTime() + (direction * windowLength()) / 25;
  const share = (time - view.window.start) / windowLength();
  if (direction < 0 ? share < 0.125 : share > 0.875) pan(direction / 25);
  point(clamp(time, view.window.start, view.window.end));
}

/** @param {string} id of a field of the scope */
function retype(id) {
  const field = /** @type {HTMLInputElement} */ (byId(id));
  field.focus();
  field.select();
}

async function enterCommand() {
  const field = await enter('ask');
  if (field && !field.value) field.value = ':';
}

/** The first that there is of: a tab that a key has opened, the range, the scope. */
function clear() {
  if (view.panel !== 'tree' && (keyedPanel === view.panel || view.panel === 'keys')) return openPanel('tree');
  if (view.range) return change('range', null, 'cursor');
  return Object.keys(view.scope).length && setScope({});
}

/** @type {(direction: number, action: string) => unknown} */
const inProgram = (_, action) => take(action);

const STORED_TOO = true;

/**
 * Actions, their help, and what they do; a pair of actions gives that -1 and 1.
 * @typedef {[string, string, (direction: 1 | -1, action: string) => unknown, boolean?]} Entry
 */

/** @type {Entry[]} */
const ACTIONS = [
  ['pan-left pan-right', 'move the cursor', stepCursor, STORED_TOO],
  ['page-left page-right', 'pan by a window', pan, STORED_TOO],
  ['zoom-out zoom-in', 'zoom out and in', (direction) => zoom(1.5 ** -direction, focusTime()), STORED_TOO],
  ['fit-selection', 'zoom to the selection', inProgram, STORED_TOO],
  ['fit-all', 'fit all', () => show(view.bounds), STORED_TOO],
  ['start end', 'to the start and the end', (direction) => centre(direction * Number.MAX_SAFE_INTEGER), STORED_TOO],
  [
    'up down',
    'to another lane, or in a tab to another row',
    (direction) => inListOr(direction, () => stepRow(direction)),
    STORED_TOO,
  ],
  ['previous-event next-event', 'to another event in the row', inProgram, STORED_TOO],
  ['previous-namesake next-namesake', 'to another event of this name', inProgram],
  ['follow-link', 'between work and its launch; to its report, or the latest rank', followLink],
  ['previous-iteration next-iteration', 'to the same place in another step', inProgram],
  ['slowest', 'to the slowest step, and then the next', inProgram],
  ['why-idle', 'why the GPU is idle', inProgram],
  ['next-gap', 'to the largest gap, and then the next', inProgram],
  ['jump-back', 'back from a jump', jumpBack, STORED_TOO],
  ['range-start range-end', 'mark a range', markRange],
  ['toggle-fold', 'fold or unfold', () => toggleLane('toggled', shown[cursorIndex()].lane), STORED_TOO],
  [
    'pin-lane',
    'pin the lane to the top',
    () => (toggleLane('pinned', shown[cursorIndex()].lane), revealCursor()),
    STORED_TOO,
  ],
  ['hide-lane', 'hide the lane', hideLane, STORED_TOO],
  ['lane-up lane-down', 'move the lane', (direction) => moveLane(shown[cursorIndex()], direction), STORED_TOO],
  ['all-lanes', 'show hidden lanes too', () => change('showsAll', !view.showsAll, 'lanes'), STORED_TOO],
  ['filter', 'filter', () => (isServed ? retype('filter') : enter('search')), STORED_TOO],
  ['min-duration', 'hide shorter events', () => retype('min-duration')],
  ['clear', 'close the tab; clear the range, then the filter', clear, STORED_TOO],
  ['search', 'search', () => enter('search'), STORED_TOO],
  ['previous-match next-match', 'to another match', (_, action) => stepMatch(action), STORED_TOO],
  ['critical-path', 'light the critical path', () => change('lightsPath', !view.lightsPath, 'path')],
  ['what-if', 'what if the selection were faster', askWhatIf],
  ['contrast', 'this step against a typical one', opens('contrast')],
  ['iterations', 'the steps', opens('steps')],
  ['flame', 'flame graph', opens('flame')],
  ['ranks', 'heat map of ranks', opens('ranks')],
  [
    'tree-mode',
    'group or merge the rows in another way',
    () => cycle(view.panel === 'flame' ? 'covers' : 'form by of'),
  ],
  ['sort', 'sort by the next column; in the flame graph, other figures', sortByNext],
  ['findings review', 'findings and rounds', opens('findings'), STORED_TOO],
  ['propose', 'propose a change', () => enter('findings', '.current [name=change]')],
  [
    'accept-change reject-change',
    'accept or reject the change',
    (direction) => (opens('findings')(), askReason(direction < 0 ? 'accept' : 'reject')),
  ],
  ['compare', 'compare', () => enter('compare')],
  ['reports', 'reports', opens('reports')],
  ['kernel-report', "a kernel's Nsight Compute report, or its command", explainKernel],
  ['schema', 'tables and SQL', opens('schema')],
  ['command', 'a command; :ask for a question', enterCommand],
  ['bookmark', 'make a bookmark', () => enter('bookmarks')],
  ['bookmarks', 'bookmarks', opens('bookmarks'), STORED_TOO],
  [
    'note',
    "a bookmark's note",
    () =>
      enter(
        'bookmarks',
        '.current [name=text]',
        `[data-key="${CSS.escape(`bookmark.${view.bookmark}.text`)}"]`,
        '[name=text]',
      ),
  ],
  ['previous-bookmark next-bookmark', 'to another bookmark', inProgram, STORED_TOO],
  ['undo', 'undo a change to the bookmarks', undoBookmark],
  ['copy', "copy the name, or a bookmark's command", copyName],
  ['switch-pane', 'give the keys to the tree, and take them back', () => enter('tree', '.takes-keys'), STORED_TOO],
  [
    'details',
    'go to the row; or else show the details',
    () => inListOr(0, () => document.body.classList.remove('maximised')),
    STORED_TOO,
  ],
  ['maximise', 'maximise the timeline', () => document.body.classList.toggle('maximised'), STORED_TOO],
  ['quit', 'back to the tree', opens('tree'), STORED_TOO],
  ['help', 'keys', opens('keys'), STORED_TOO],
];

/** For Nsight Compute reports alone. @type {Entry[]} */
const REPORT_ACTIONS = [
  ['pan-left pan-right', 'turn the pages', (direction) => cycle('command', direction)],
  ['up down', 'to another launch', stepItem],
  ['details', 'its details', () => stepItem(0)],
  ['sort', 'sort', sortByNext],
];

/** @param {KeyboardEvent} event @param {Entry[]} entries */
async function press(event, entries) {
  const target = /** @type {HTMLElement} */ (event.target);
  const name = event.key === ' ' ? 'Space' : event.key.replace('Arrow', '');
  const key = event.shiftKey && name.length > 1 ? `S-${name}` : name;
  if (isEntering || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  if (target !== document.body && key === 'Escape') return target.blur();
  if (target.matches('input, textarea, select')) return;
  if (target !== document.body && ['Tab', 'Space', 'Enter'].includes(name)) return;
  const action = KEYS.get(KEY_NAMES[key] ?? key) ?? '';
  const entry = entries.find(([actions]) => actions.split(' ').includes(action));
  if (!entry) return;
  event.preventDefault();
  if (entries === ACTIONS) say();
  if (!isServed && !entry[3]) return say(`${key} needs the profile itself: nsyscope serve PROFILE`, 'warning');
  await entry[2](entry[0].split(' ')[0] === action ? -1 : 1, action);
}

/** @param {boolean} hasTimeline */
export function startKeys(hasTimeline) {
  byId('timeline').addEventListener('pointerdown', () => (keyedPanel = ''));
  addEventListener('keydown', (event) => press(event, hasTimeline ? ACTIONS : REPORT_ACTIONS).catch(complain));
  if (hasTimeline) return;
  keyedPanel = 'kernels';
  say('Left and Right turn the pages · Up, Down and Enter choose a launch', 'lasting');
}

/** @param {HTMLElement} root */
export function keysPanel(root) {
  /** @param {string} action */
  const keysOf = (action) =>
    [...KEYS.keys()]
      .filter((key) => KEYS.get(key) === action)
      .join(' ')
      .replace('BTab', 'S-Tab')
      .replaceAll('S-', 'Shift-');
  const pairs = ACTIONS.filter(([, , , isStored]) => isServed || isStored).map(([actions, help]) => [
    make('kbd', {}, actions.split(' ').map(keysOf).join('\u2003')),
    help,
  ]);
  const half = Math.ceil(pairs.length / 2);
  fill(root, make('div', { className: 'columns even' }, facts(pairs.slice(0, half)), facts(pairs.slice(half))));
}
