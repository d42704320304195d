// What was last fetched for each row of the timeline, and for the critical path.
import { call, callForAll, isServed, spanArgument } from './source.js';
import { complain } from './status.js';
import { view } from './view.js';

const PIXELS_PER_COLUMN = 2;

/** By row. @type {Map<number, Strip>} */
export const strips = new Map();
/** The families' shares of the window. @type {Row} */
export let legend = {};
/**
 * Where the critical path is in each lane, as far as `span`.
 * @type {{span: Span, lit: Map<number, number[][]>, words: string} | null}
 */
export let path = null;

/** @param {number} pixels */
function columnsIn(pixels) {
  return Math.min(Math.ceil(pixels / PIXELS_PER_COLUMN), 8192);
}

/** @param {Answer} answer @param {Row} row @returns {Strip} */
function stripOf(answer, { pieces, gauge, runs }) {
  return {
    origin: answer.origin_ns,
    pieces: isServed ? JSON.parse(pieces) : pieces,
    gauge,
    runs: JSON.parse(runs ?? '[]'),
  };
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
    ...view.scope,
    window: spanArgument(view.window),
    columns: columnsIn(pixels),
    rows: rows.map((row) => row.row).join(','),
    page: true,
    legend: view.row,
  };
  const key = isServed ? JSON.stringify([args, view.marker]) : 'all';
  if (isFetching || key === fetched) return !isFetching;
  isFetching = true;
  fetched = key;
  callForAll('lanes', args)
    .then((answer) => {
      for (const row of answer.rows) strips.set(row.row, stripOf(answer, row));
      legend = { of: answer.legend_of, entries: answer.legend };
    })
    .catch(complain)
    .finally(() => {
      isFetching = false;
      done();
    });
  return false;
}

/**
 * Some rows over another span than the window.
 * @param {Row[]} rows @param {Span} span @param {number} pixels @param {Job} [job]
 */
export async function fetchOnce(rows, span, pixels, job) {
  const answer = await call(
    'lanes',
    {
      ...view.scope,
      window: spanArgument(span),
      columns: columnsIn(pixels),
      page: true,
      rows: rows.map((row) => row.row).join(','),
    },
    job,
  );
  return rows.map(({ row }) => stripOf(answer, answer.rows.find((each) => each.row === row) ?? { pieces: '[]' }));
}

/** @type {AbortController | undefined} */
let findingPath;

export async function fetchPath() {
  findingPath?.abort();
  if (!view.lightsPath) return void (path = null);
  const { signal } = (findingPath = new AbortController());
  const span = view.window;
  try {
    const answer = await callForAll('page_path', { window: spanArgument(span) }, { id: 'path', signal });
    path = {
      span,
      lit: new Map(answer.rows.map(({ lane, lit }) => [lane, JSON.parse(lit)])),
      words: answer.legend ?? 'nothing runs',
    };
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  return undefined;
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
