// As much of `page act` as an exported page can do without the program.
import { readable } from './format.js';

const TREE_ROWS = 400;
const TREE_COLUMNS = [
  ['name', 'name', 'text'],
  ['start', 'start_ns', 'time'],
  ['CPU', 'cpu_ns', 'duration'],
  ['GPU', 'gpu_ns', 'duration'],
  ['kernels', 'kernels', 'count'],
];

/** @param {Row[]} rows @param {string[][]} columns each a title, a key and a type */
export function tableOf(rows, columns) {
  return {
    facts: [],
    columns: columns.map(([title, key, type]) => ({
      title,
      look: type === 'text' ? type : 'number',
      cells: rows.map((row) => readable(row[key], type)),
      values: rows.map((row) => (type === 'text' ? null : row[key])),
    })),
  };
}

/** @param {Row[]} branches in preorder */
function storedTree(branches) {
  const isJob = branches.some(({ file }) => file !== branches[0].file);
  /** @type {Map<string, Row>} */
  const nodes = new Map();
  for (const row of branches) {
    const parent = nodes.get(`${row.file}.${row.parent}`);
    const node = `${row.file}.${row.node}`;
    nodes.set(node, {
      ...row,
      node,
      parent,
      depth: parent ? parent.depth + 1 : 0,
      name: isJob && !parent ? `rank ${row.rank} · ${row.name}` : row.name,
    });
  }
  const ofEvents = new Map([...nodes.values()].map((row) => [`${row.file}.${row.event}`, row]));
  /** @param {Row} args */
  function rowsFor({ node, file, id, open = [], closed = [] }) {
    const current = nodes.get(node) ?? ofEvents.get(`${file}.${id}`);
    const opened = new Set([...open, ...[...nodes.keys()].slice(0, 1)].filter((each) => !closed.includes(each)));
    for (let row = current?.parent; row; row = row.parent) opened.add(row.node);
    const visible = new Set();
    for (const row of nodes.values())
      if (!row.parent || (visible.has(row.parent) && opened.has(row.parent.node))) visible.add(row);
    const first = Math.max([...visible].indexOf(current) - TREE_ROWS / 2, 0);
    const rows = [...visible]
      .slice(first, first + TREE_ROWS)
      .map((row) => ({ ...row, open: row.opens ? opened.has(row.node) : null, current: row === current }));
    return {
      rows,
      table: tableOf(rows, TREE_COLUMNS),
      has_earlier: first > 0,
      has_later: first + TREE_ROWS < visible.size,
    };
  }
  return { nodes, rowsFor };
}

/** @param {Row[]} sorted by start @param {Row | undefined} from @param {number} time @param {boolean} isForward */
function neighbour(sorted, from, time, isForward) {
  const index = from ? sorted.indexOf(from) : -1;
  if (index >= 0) return sorted[index + (isForward ? 1 : -1)];
  return isForward ? sorted.find((each) => each.start_ns > time) : sorted.findLast((each) => each.start_ns < time);
}

/**
 * @param {Row} data
 * @param {{bars: Row[], events: Map<string, Row>, matching: (pattern: string) => Row[], detailsOf: (bar: Row) => Row[]}} stored
 */
export function storedActs(data, { bars, events, matching, detailsOf }) {
  const tree = storedTree(data.branches.rows);
  const firstRow = data.lanes.rows.find((/** @type {Row} */ { kind }) => kind === 'events')?.row ?? 0;
  /**
   * The bar or the stretch of time that the arguments lead to.
   * @param {Row} args @param {Row | undefined} selected @param {number} time
   */
  function targetOf({ action = [], ...args }, selected, time) {
    const [, way, what] = action.at(-1)?.match(/^(\w+)-(\w+)$/) ?? [];
    const led = args.lead && tree.nodes.get(args.node);
    if (what === 'event')
      return neighbour(
        bars.filter(({ row }) => row === args.row),
        selected,
        time,
        way === 'next',
      );
    if (what === 'match') return neighbour(args.filter ? matching(args.filter) : [], selected, time, way === 'next');
    if (what === 'bookmark')
      return action.reduce(
        (/** @type {Row | undefined} */ last, /** @type {string} */ each) =>
          neighbour(data.bookmarks.rows, last, time, each.startsWith('next')) ?? last,
        data.bookmarks.rows.find((/** @type {Row} */ { name }) => name === args.bookmark),
      );
    if (args.bookmark) return data.bookmarks.rows.find((/** @type {Row} */ { name }) => name === args.bookmark);
    if (args.finding) return data.findings.rows.find((/** @type {Row} */ { id }) => id === args.finding);
    return led ? events.get(`${led.file}.${led.event}`) : selected;
  }
  return (/** @type {Row} */ args) => {
    const [start, end] = args.window?.map((/** @type {string} */ text) => parseInt(text)) ?? [
      data.start_ns,
      data.end_ns,
    ];
    const time = args.cursor ? parseInt(args.cursor) : start;
    const own = events.get(`${args.file}.${args.id}`);
    const selected =
      args.visit || own?.row === args.row
        ? own
        : (bars.find(({ row, event }) => row === args.row && event === args.id) ?? own);
    const isMove = args.action || args.visit || args.lead || args.bookmark || args.finding;
    const target = isMove ? targetOf(args, selected, time) : undefined;
    const bar = target ? (target.lane ? target : undefined) : selected;
    const length = target ? Math.max(target.end_ns - target.start_ns, 0) : 0;
    const keepsZoom = !length || /-(event|match)$/.test(args.action?.at(-1) ?? '');
    const margin = keepsZoom ? (end - start - length) / 2 : length / 8;
    const stays = !target || (keepsZoom && target.start_ns >= start && target.start_ns < end);
    return {
      window: stays
        ? { start_ns: start, end_ns: end }
        : { start_ns: target.start_ns - margin, end_ns: target.start_ns + length + margin },
      cursor_ns: target?.start_ns ?? time,
      row: bar?.row ?? args.row ?? firstRow,
      file: bar?.file,
      event: bar?.event ?? null,
      selection: bar,
      scope: '{}',
      matches: null,
      step: null,
      notes: target?.note ? [`◆ ${target.name}: ${target.note}`] : [],
      warnings: isMove && !target ? ['nothing is selected or searched for, or this file has no more'] : [],
      name: bar?.name ?? 'Click an event for its details',
      rows: bar ? detailsOf(bar) : [],
      ...(args.show === 'tree' && tree.rowsFor(args)),
    };
  };
}
