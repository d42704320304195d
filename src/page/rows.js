// The timeline's rows: which of them show, and in what order.
import { callForAll } from './source.js';
import { announce, view } from './view.js';

/** @type {Row[]} */
export let all = [];
/** Each has `isOpen` if it folds. @type {Row[]} */
export let shown = [];

/** False for a profile without events. */
export async function loadRows() {
  const answer = await callForAll('lanes', { page: true, gpu: view.scope.gpu, rank: view.scope.rank });
  all = answer.rows;
  if (answer.start_ns !== null)
    view.bounds = { start: answer.start_ns, end: Math.max(answer.end_ns, answer.start_ns + 1) };
  announce('lanes');
  return all.length > 0;
}

/** @param {Row} row */
function isOpen(row) {
  return row.open === null ? undefined : row.open !== view.toggled.includes(row.lane);
}

/** @param {number[]} lanes @param {Row} row */
function isAmong(lanes, row) {
  return lanes.includes(row.lane) || lanes.includes(row.head);
}

/** `lanes` says which rows fold, whether they start open, and under which lane each shows. */
export function arrangeRows() {
  const open = new Set([null]);
  const places = new Map(all.map(({ lane }) => [lane, lane]));
  for (let i = 1; i < view.swapped.length; i += 2) {
    const [one, other] = [view.swapped[i - 1], view.swapped[i]];
    const place = places.get(one);
    places.set(one, places.get(other)).set(other, place);
  }
  /** @param {Row} row */
  const order = (row) => [
    isAmong(view.pinned, row) ? 0 : 1,
    places.get(row.head),
    row.lane === row.head ? -1 : places.get(row.lane),
  ];
  shown = all
    .flatMap((row) => {
      if (!open.has(row.under) && !(view.pinned.includes(row.lane) && !row.level)) return [];
      if (isOpen(row)) open.add(row.lane);
      return isAmong(view.hidden, row) && !view.showsAll ? [] : [{ ...row, isOpen: isOpen(row), order: order(row) }];
    })
    .sort((a, b) => a.order[0] - b.order[0] || a.order[1] - b.order[1] || a.order[2] - b.order[2]);
}

/** @param {'toggled' | 'pinned' | 'hidden'} list @param {number} lane */
export function toggleLane(list, lane) {
  view[list] = view[list].includes(lane) ? view[list].filter((each) => each !== lane) : [...view[list], lane];
  announce('lanes');
}

/** Past the next group, or the next lane of its group. @param {Row} row @param {1 | -1} direction */
export function moveLane(row, direction) {
  const isHead = row.lane === row.head;
  const siblings = [
    ...new Set(
      shown
        .filter(({ lane, head }) => (isHead ? lane === head : lane !== head && head === row.head))
        .map(({ lane }) => lane),
    ),
  ];
  const other = siblings[siblings.indexOf(row.lane) + direction];
  if (other !== undefined) view.swapped = [...view.swapped, row.lane, other];
  announce('lanes');
}

/** Unfolds and shows whatever keeps the cursor's row from showing. */
export function uncoverCursor() {
  let row = all.find((each) => each.row === view.row);
  if (!row || shown.some((each) => each.row === view.row)) return;
  view.hidden = view.hidden.filter((lane) => lane !== row?.lane && lane !== row?.head);
  /** @param {number} lane */
  const firstOf = (lane) => all.find((each) => each.lane === lane);
  for (; (row = firstOf(row.under));) if (!isOpen(row)) toggleLane('toggled', row.lane);
  announce('lanes');
}

/** So that a job's first screen has a row for each rank, with the cursor's open. */
export function foldOtherRanks() {
  const file = all.find((each) => each.row === view.row)?.file;
  for (const row of shown) if (row.under === null && row.isOpen && row.file !== file) toggleLane('toggled', row.lane);
  announce('resize');
}
