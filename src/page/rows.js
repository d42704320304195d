// The timeline's rows: which of them the folds leave, and what was last fetched for each.
import { call, callForAll, isServed, spanArgument } from './source.js';
import { complain } from './status.js';
import { announce, filterArguments, view } from './view.js';

const PIXELS_PER_COLUMN = 2;

/** @type {Row[]} */
let all = [];
/** Each has `isOpen` if it folds. @type {Row[]} */
export let shown = [];
/** By row. @type {Map<number, Strip>} */
export const strips = new Map();

/** False for a profile without events. */
export async function loadRows() {
  const answer = await callForAll('lanes', { page: true });
  all = answer.rows;
  if (answer.start_ns !== null)
    view.bounds = { start: answer.start_ns, end: Math.max(answer.end_ns, answer.start_ns + 1) };
  return all.length > 0;
}

/** `lanes` says which rows fold, whether they start open, and under which lane each shows. */
export function arrangeRows() {
  const open = new Set([null]);
  shown = all.flatMap((row) => {
    if (!open.has(row.under)) return [];
    const isOpen = row.open === null ? undefined : row.open !== view.toggled.has(row.lane);
    if (isOpen) open.add(row.lane);
    return [{ ...row, isOpen }];
  });
}

/** @param {Row} row */
export function toggleFold(row) {
  if (!view.toggled.delete(row.lane)) view.toggled.add(row.lane);
  announce('folds');
}

let fetched = '';
let isFetching = false;

/**
 * One call at a time. `done` draws again, and so asks for whatever has come into view meanwhile.
 * @param {Row[]} rows @param {number} pixels @param {() => void} done
 * @returns {boolean} whether the strips are of this view
 */
export function fetchStrips(rows, pixels, done) {
  const args = {
    window: spanArgument(view.window),
    columns: Math.min(Math.ceil(pixels / PIXELS_PER_COLUMN), 8192),
    rows: rows.map((row) => row.row).join(','),
    page: true,
    ...filterArguments(),
  };
  const key = isServed ? JSON.stringify(args) : 'all';
  if (isFetching || key === fetched) return !isFetching;
  isFetching = true;
  fetched = key;
  callForAll('lanes', args).then((answer) => {
    for (const { row, pieces, gauge } of answer.rows)
      strips.set(row, { origin: answer.origin_ns, pieces: isServed ? JSON.parse(pieces) : pieces, gauge });
  }).catch(complain).finally(() => {
    isFetching = false;
    done();
  });
  return false;
}

/** The first row over the whole profile. @param {number} columns @returns {Promise<Strip>} */
export async function fetchOverview(columns) {
  const { rows: [{ pieces }], origin_ns: origin } =
    await call('lanes', { window: spanArgument(view.bounds), columns, rows: String(all[0].row) });
  return { origin, pieces: isServed ? JSON.parse(pieces) : pieces, gauge: '' };
}

/** The index of the first piece that ends at `time` or later. @param {Strip} strip @param {number} time */
export function seek({ origin, pieces }, time) {
  let low = 0;
  for (let high = pieces.length; low < high;) {
    const middle = (low + high) >> 1;
    if (origin + pieces[middle][0] + pieces[middle][1] < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {Row} row @param {number} time @param {number} slack how far off a narrow piece may be */
export function pieceAt(row, time, slack) {
  const strip = strips.get(row.row);
  if (!strip || (row.kind === 'thread' && row.isOpen)) return undefined;
  for (const reach of [0, slack]) {
    const piece = strip.pieces[seek(strip, time - reach)];
    if (piece && strip.origin + piece[0] <= time + reach) return piece;
  }
  return undefined;
}
