// The actions that the page has. Their keys come from the terminal's default keymap.
import { copyName, explainKernel } from './details.js';
import { byId, facts, fill, make } from './dom.js';
import { undoBookmark } from './panel_bookmarks.js';
import { askWhatIf } from './panel_commands.js';
import { stepMatch } from './panel_search.js';
import { jumpBack, setScope, take } from './place.js';
import { KEYMAP } from './program.js';
import { moveLane, shown, toggleLane } from './rows.js';
import { isServed } from './source.js';
import { complain, say } from './status.js';
import { revealCursor } from './timeline.js';
import { announce, centre, change, clamp, focusTime, openPanel, pan, point, show, view, zoom } from './view.js';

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
}

/** Opens a panel, with the focus on one of its fields. @param {string} name @param {string} [selector] */
async function enter(name, selector = 'input') {
  openPanel(name);
  await byId(`panel-${name}`).mounted;
  const field = /** @type {HTMLInputElement | null} */ (byId(`panel-${name}`).querySelector(selector));
  field?.focus();
  return field;
}

/** @param {string} id of a field of the scope */
function retype(id) {
  const field = /** @type {HTMLInputElement} */ (byId(id));
  field.focus();
  field.select();
}

/** The next choice of a list in the open panel. @param {string} names */
function cycle(names) {
  const list = byId(`panel-${view.panel}`).querySelector(
    names
      .split(' ')
      .map((name) => `select[name=${name}]`)
      .join(),
  );
  if (!(list instanceof HTMLSelectElement)) return say('This tab has no such choice.');
  list.selectedIndex = (list.selectedIndex + 1) % list.length;
  return list.dispatchEvent(new Event('change', { bubbles: true }));
}

async function enterCommand() {
  const field = await enter('ask');
  if (field && !field.value) field.value = ':';
}

function clear() {
  if (view.range) change('range', null, 'cursor');
  else if (Object.keys(view.scope).length) return setScope({});
  return undefined;
}

/** @type {(direction: number, action: string) => unknown} */
const inProgram = (_, action) => take(action);
/** @param {string} name */
const opens = (name) => () => openPanel(name);
const STORED_TOO = true;

/**
 * Actions, their help, and what they do; a pair of actions gives that -1 and 1.
 * @type {[string, string, (direction: 1 | -1, action: string) => unknown, boolean?][]}
 */
const ACTIONS = [
  ['pan-left pan-right', 'pan', (direction) => pan(direction / 10), STORED_TOO],
  ['page-left page-right', 'pan by a window', pan, STORED_TOO],
  ['zoom-out zoom-in', 'zoom out and in', (direction) => zoom(1.5 ** -direction, focusTime()), STORED_TOO],
  ['fit-selection', 'zoom to the selection', inProgram, STORED_TOO],
  ['fit-all', 'fit all', () => show(view.bounds), STORED_TOO],
  ['start end', 'to the start and the end', (direction) => centre(direction * Number.MAX_SAFE_INTEGER), STORED_TOO],
  ['up down', 'to another row', stepRow, STORED_TOO],
  ['previous-event next-event', 'to another event in the row', inProgram, STORED_TOO],
  ['previous-namesake next-namesake', 'to another event of this name', inProgram],
  ['follow-link', 'between work and its launch, or to the latest rank', inProgram],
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
  ['filter', 'filter', () => retype('filter')],
  ['min-duration', 'hide shorter events', () => retype('min-duration')],
  ['clear', 'clear the range, then the filter', clear],
  ['search', 'search', () => enter('search'), STORED_TOO],
  ['previous-match next-match', 'to another match', (_, action) => stepMatch(action), STORED_TOO],
  ['critical-path', 'light the critical path', () => change('lightsPath', !view.lightsPath, 'path')],
  ['what-if', 'what if the selection were faster', askWhatIf],
  ['contrast', 'this step against a typical one', opens('contrast')],
  ['iterations', 'the steps', opens('steps')],
  ['flame', 'flame graph', opens('flame')],
  ['ranks', 'heat map of ranks', opens('ranks')],
  ['tree-mode', "the tab's other rows", () => cycle(view.panel === 'flame' ? 'covers' : 'form by of')],
  ['sort', "the flame graph's other figures", () => cycle('of')],
  ['findings review', 'findings and rounds', opens('findings'), STORED_TOO],
  ['propose', 'propose a change', () => enter('findings', '[name=change]')],
  ['accept-change reject-change', 'decide on a change', () => enter('findings', '[name=reason]')],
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
        view.bookmark ? `[data-key="${CSS.escape(`bookmark.${view.bookmark}.text`)}"]` : '[name=text]',
      ),
  ],
  ['previous-bookmark next-bookmark', 'to another bookmark', inProgram, STORED_TOO],
  ['undo', 'undo a change to the bookmarks', undoBookmark],
  ['copy', "copy the name, or a bookmark's command", copyName],
  ['switch-pane', 'give the keys to the tree, and take them back', () => enter('tree', '.takes-keys'), STORED_TOO],
  ['details', 'hide or show the details', () => document.body.classList.toggle('no-details'), STORED_TOO],
  ['maximise', 'maximise the timeline', () => document.body.classList.toggle('maximised'), STORED_TOO],
  ['quit', 'back to the tree', opens('tree'), STORED_TOO],
  ['help', 'keys', opens('keys'), STORED_TOO],
];

/** @param {KeyboardEvent} event */
async function press(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const name = event.key === ' ' ? 'Space' : event.key.replace('Arrow', '');
  const key = event.shiftKey && name.length > 1 ? `S-${name}` : name;
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  if (target !== document.body && key === 'Escape') return target.blur();
  if (target.matches('input, textarea, select')) return;
  if (target !== document.body && ['Tab', 'Space', 'Enter'].includes(name)) return;
  const action = KEYS.get(KEY_NAMES[key] ?? key) ?? '';
  const entry = ACTIONS.find(([actions]) => actions.split(' ').includes(action));
  if (!entry) return;
  event.preventDefault();
  say();
  if (!isServed && !entry[3]) return say(`${key} needs the profile itself: nsyscope serve PROFILE`, 'warning');
  await entry[2](entry[0].split(' ')[0] === action ? -1 : 1, action);
}

/** @param {boolean} hasTimeline */
export function startKeys(hasTimeline) {
  if (hasTimeline) addEventListener('keydown', (event) => press(event).catch(complain));
}

/** @param {HTMLElement} root */
export function keysPanel(root) {
  /** @param {string} action */
  const keysOf = (action) => [...KEYS.keys()].filter((key) => KEYS.get(key) === action).join(' ');
  const pairs = ACTIONS.filter(([, , , isStored]) => isServed || isStored).map(([actions, help]) => [
    make('kbd', {}, actions.split(' ').map(keysOf).join('\u2003')),
    help,
  ]);
  const half = Math.ceil(pairs.length / 2);
  fill(root, make('div', { className: 'columns even' }, facts(pairs.slice(0, half)), facts(pairs.slice(half))));
}
