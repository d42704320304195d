// Keeps the view in the address, so that a link restores it.
import { here, move } from './place.js';
import { foldOtherRanks } from './rows.js';
import { token } from './served.js';
import { complain } from './status.js';
import { announce, openPanel, view, watch } from './view.js';

const SCOPE_KEYS = ['filter', 'regex', 'min-duration', 'gpu', 'rank', 'nvtx'];
const LANE_LISTS = /** @type {const} */ ([
  ['folds', 'toggled'],
  ['pinned', 'pinned'],
  ['hidden', 'hidden'],
  ['moved', 'swapped'],
]);

export function currentLink() {
  const {
    window: { start, end },
    cursor,
    row,
    selected,
    range,
  } = view;
  const parts = [
    ['token', token],
    ['start', Math.round(start)],
    ['end', Math.round(end)],
    ['cursor', cursor === null ? '' : Math.round(cursor)],
    ['row', row || ''],
    ['event', selected ? `${selected.file}.${selected.id}` : ''],
    ['range', range ? [range.start, range.end].map(Math.round).join('.') : ''],
    ...Object.entries(view.scope).flatMap(([key, value]) => [value].flat().map((each) => [key, each])),
    ...LANE_LISTS.map(([key, list]) => [key, view[list].join('.')]),
    ['all', view.showsAll || ''],
    ['path', view.lightsPath || ''],
    ['panel', view.panel],
  ];
  const given = parts.filter(([, value]) => value !== '').map((pair) => pair.map(String));
  return `${location.href.split('#')[0]}#${new URLSearchParams(given)}`;
}

/** An address without a window leads to the first screen. @param {boolean} hasTimeline */
async function restore(hasTimeline) {
  const parts = new URLSearchParams(location.hash.slice(1));
  /** @param {string} key */
  const numbers = (key) =>
    (parts.get(key) ?? '')
      .split('.')
      .filter((text) => /^-?\d{1,18}$/.test(text))
      .map(Number);
  const [[start], [end]] = ['start', 'end'].map(numbers);
  const [[cursor = start], [row = 0], [file, id], range] = ['cursor', 'row', 'event', 'range'].map(numbers);
  const scope = Object.fromEntries(
    SCOPE_KEYS.filter((key) => parts.has(key)).map((key) => [
      key,
      key === 'regex' || (key === 'nvtx' ? parts.getAll(key) : parts.get(key)),
    ]),
  );
  for (const [key, list] of LANE_LISTS) view[list] = numbers(key);
  Object.assign(view, { showsAll: parts.has('all'), lightsPath: parts.has('path') });
  announce('lanes');
  view.panel = parts.get('panel') ?? 'tree';
  if (hasTimeline && start < end)
    Object.assign(view, {
      window: { start, end },
      cursor,
      row,
      selected: id === undefined ? null : { file, id },
      range: range.length > 1 ? { start: range[0], end: range[1] } : null,
    });
  const place = () =>
    Object.fromEntries(
      Object.entries(here()).filter(
        ([key]) => !SCOPE_KEYS.includes(key) && (key !== 'row' || parts.has('row') || id === undefined),
      ),
    );
  if (hasTimeline)
    await move(() => ({ ...(start < end && place()), ...scope }), { isJump: false }).catch((error) =>
      move(() => ({})).finally(() => complain(error)),
    );
  if (hasTimeline && !(start < end)) foldOtherRanks();
  announce('path');
  openPanel(view.panel);
}

/** @param {boolean} hasTimeline */
export async function startLink(hasTimeline) {
  let [timer, writtenMs] = [0, 0];
  function write() {
    writtenMs = performance.now();
    history.replaceState(null, '', currentLink());
  }
  addEventListener('hashchange', () => {
    if ((new URLSearchParams(location.hash.slice(1)).get('token') ?? '') === token)
      restore(hasTimeline).catch(complain);
    else location.reload();
  });
  // Browsers refuse to rewrite the address as often as a drag would.
  watch(['window', 'cursor', 'scope', 'lanes', 'path', 'panel'], () => {
    clearTimeout(timer);
    if (view.cursor !== null || !hasTimeline)
      timer = setTimeout(write, Math.max(writtenMs + 200 - performance.now(), 0));
  });
  await restore(hasTimeline);
}
