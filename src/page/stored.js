// Answers the page's calls by looking them up in what `export html` stored.
import { duration, readable } from './format.js';

/** @param {Row[]} found */
function tableOf(found) {
  /** @param {string} title @param {string} key @param {string} type */
  const column = (title, key, type) =>
    ({ title, look: type === 'text' ? type : 'number', cells: found.map((event) => readable(event[key], type)) });
  return { facts: [], columns: [column('name', 'name', 'text'), column('start', 'start_ns', 'time'),
    column('duration', 'duration_ns', 'duration'), column('lane', 'lane', 'text')] };
}

/** @param {Row[]} rows @param {Row} args */
function pageOf(rows, { offset = 0, limit = 50 }) {
  const end = offset + limit;
  return { rows: rows.slice(offset, end), next_offset: end < rows.length ? end : undefined };
}

/** @param {Row} data @returns {{title: string, call: Call}} */
export function storedSource(data) {
  /** @type {Row[]} */
  const lanes = data.lanes.rows.map((/** @type {Row} */ row) =>
    ({ ...row, gauge: '', pieces: JSON.parse(row.pieces) }));
  const heads = new Map(lanes.filter((row) => row.lane === row.head).map((row) => [row.lane, row.name]));
  /** @type {Map<string, Row>} */
  const events = new Map();
  for (const row of lanes.filter((each) => each.kind === 'events')) {
    const lane = `${heads.get(row.head)} ${row.name}`;
    for (const [start, length, event, , , name] of /** @type {Piece[]} */ (row.pieces))
      events.set(`${row.file}:${event}`, { name, lane, file: row.file, event, start_ns: data.start_ns + start,
        end_ns: data.start_ns + start + length, duration_ns: length });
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
      return { ...event, link: null, rows };
    },
    search(args) {
      const part = args.pattern.toLowerCase();
      const found = [...events.values()].filter((event) => event.name.toLowerCase().includes(part));
      const page = pageOf(found.sort((a, b) => a.start_ns - b.start_ns), args);
      return { ...page, table: tableOf(page.rows), places: page.rows };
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
