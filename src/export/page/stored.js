// Answers the page's calls by looking them up in what `export html` stored.
import { duration, readable } from './format.js';

/** @typedef {import('./source.js').Row} Row */
/** @typedef {import('./source.js').Piece} Piece */

const SEARCH_COLUMNS = [
  { key: 'name', title: 'name', type: 'text' },
  { key: 'start_ns', title: 'start', type: 'time' },
  { key: 'duration_ns', title: 'duration', type: 'duration' },
  { key: 'lane', title: 'lane', type: 'text' },
];

/** @param {Row[]} rows @param {Row} args */
function pageOf(rows, { offset = 0, limit = 50 }) {
  const end = offset + limit;
  return { rows: rows.slice(offset, end), next_offset: end < rows.length ? end : undefined };
}

/** @param {Row} data @returns {{title: string, call: import('./source.js').Call}} */
export function storedSource(data) {
  /** @type {Row[]} */
  const lanes = data.lanes.rows.map((/** @type {Row} */ row) =>
    ({ ...row, share: null, pieces: JSON.parse(row.pieces) }));
  const heads = new Map(lanes.filter((row) => row.lane === row.head).map((row) => [row.lane, row.name]));
  /** @type {Map<string, Row>} */
  const events = new Map();
  for (const row of lanes.filter((each) => each.kind === 'events')) {
    const lane = `${heads.get(row.head)} ${row.name}`;
    for (const [start, length, event, , , name] of /** @type {Piece[]} */ (row.pieces))
      events.set(`${row.file}:${event}`, { name, lane, start_ns: data.start_ns + start, duration_ns: length });
  }
  /** @type {Map<string, Row[]>} */
  const children = new Map();
  for (const row of data.branches.rows) {
    const key = row.parent === null ? '' : `${row.file}:${row.parent}`;
    if (!children.get(key)?.push(row)) children.set(key, [row]);
  }

  /** @type {Record<string, (args: Row) => any>} */
  const answers = {
    lanes: () => ({ rows: lanes, start_ns: data.start_ns, end_ns: data.end_ns, origin_ns: data.start_ns }),
    branches: (args) => pageOf(children.get(args.node === undefined ? '' : `${args.file}:${args.node}`) ?? [], args),
    bookmark_list: () => data.bookmarks,
    findings: () => data.findings,
    event({ file, id }) {
      const event = events.get(`${file}:${id}`);
      if (!event) throw new Error('That event is outside the scope of this file.');
      const rows = [{ title: 'start', text: readable(event.start_ns, 'time') },
        { title: 'duration', text: duration(event.duration_ns) }, { title: 'lane', text: event.lane }];
      return { ...event, end_ns: event.start_ns + event.duration_ns, link: null, rows };
    },
    search(args) {
      const part = args.pattern.toLowerCase();
      const found = [...events.values()].filter((event) => event.name.toLowerCase().includes(part));
      return { ...pageOf(found.sort((a, b) => a.start_ns - b.start_ns), args), columns: SEARCH_COLUMNS };
    },
  };
  return {
    title: data.title,
    async call(name, args = {}) {
      if (!answers[name]) throw new Error('That needs the profile itself: nsyscope serve PROFILE');
      return answers[name](args);
    },
  };
}
