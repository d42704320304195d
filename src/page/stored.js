// Answers the page's calls by looking them up in what `export html` stored.
import { readable } from './format.js';
import { storedActs, tableOf } from './stored_acts.js';

/**
 * Each drawn bar of an event, in order of time. A range also has one on the GPU's lane.
 * @param {Row[]} lanes @param {Row} data
 */
function barsOf(lanes, data) {
  const heads = new Map(lanes.filter((row) => row.lane === row.head).map((row) => [row.lane, row.name]));
  return lanes
    .filter((row) => row.kind !== 'metric' && row.lane !== row.head)
    .flatMap((row) =>
      /** @type {Piece[]} */ (row.pieces).map(([start, length, event, , , name, full = 0]) => ({
        name,
        full: data.names[full],
        lane: `${heads.get(row.head)} ${row.name}`,
        row: row.row,
        file: row.file,
        event,
        gpu: null,
        isOwn: row.kind === 'events',
        start_ns: data.start_ns + start,
        end_ns: data.start_ns + start + length,
        duration_ns: length,
      })),
    )
    .sort((a, b) => a.start_ns - b.start_ns);
}

/** @param {Row} data @returns {{title: string, call: Call}} */
export function storedSource(data) {
  /** @type {Row[]} */
  const lanes = data.lanes.rows.map((/** @type {Row} */ row) => ({
    ...row,
    gauge: '',
    pieces: JSON.parse(row.pieces),
  }));
  const bars = barsOf(lanes, data);
  /** @param {string} pattern */
  const matching = (pattern) =>
    bars.filter(
      ({ isOwn, name, full }) => isOwn && `${name}\n${full}`.toLowerCase().includes(pattern.trim().toLowerCase()),
    );
  /** @type {Map<string, Row>} */
  const events = new Map(
    [...bars, ...bars.filter(({ isOwn }) => isOwn)].map((bar) => [`${bar.file}.${bar.event}`, bar]),
  );
  /** @param {Row} bar */
  const detailsOf = (bar) => [
    { title: 'name', text: bar.full },
    { title: 'start', text: readable(bar.start_ns, 'time') },
    { title: 'duration', text: readable(bar.duration_ns, 'duration') },
    { title: 'lane', text: bar.lane },
  ];

  /** @type {Record<string, (args: Row) => any>} */
  const answers = {
    lanes: () => ({ rows: lanes, start_ns: data.start_ns, end_ns: data.end_ns, origin_ns: data.start_ns }),
    page_overview: () => data.overview,
    page_act: storedActs(data, { bars, events, matching, detailsOf }),
    bookmark_list: () => data.bookmarks,
    findings: () => data.findings,
    event({ file, id }) {
      const bar = events.get(`${file}.${id}`);
      return { name: bar?.name, rows: bar ? detailsOf(bar).slice(1) : [] };
    },
    search({ pattern, offset = 0, limit = 50 }) {
      const found = matching(pattern);
      const rows = found.slice(offset, offset + limit);
      return {
        rows,
        places: rows,
        matches: found.length,
        next_offset: offset + limit < found.length ? offset + limit : undefined,
        table: tableOf(rows, [
          ['name', 'name', 'text'],
          ['start', 'start_ns', 'time'],
          ['duration', 'duration_ns', 'duration'],
          ['lane', 'lane', 'text'],
        ]),
      };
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
