// Any command's answer: its text, or its rows and notes. A row leads to its place on the timeline.
import { button } from './controls.js';
import { facts, fill, make, makeCurrent, note } from './dom.js';
import { loadInto } from './loading.js';
import { visit } from './place.js';
import { call } from './source.js';
import { complain } from './status.js';

const PAGE_ROWS = 200;
const MOST_SORTED = 10000;

/**
 * @typedef {object} TableOptions
 * @property {(args: Row) => Promise<Answer>} [again] asks for other rows of the same answer
 * @property {(row: Row) => unknown} [choose] stands in for going to a row's place
 * @property {() => unknown} [beforeLeaving]
 * @property {(row: Row) => string} [keyOf] for showRow()
 */

/** @param {Answer} answer */
export function notesOf({ warnings = [], notes = [] }) {
  return [
    ...warnings.map((/** @type {string} */ text) => note(text, 'warning')),
    ...notes.map((/** @type {string} */ text) => note(text)),
  ];
}

/** @param {HTMLElement} element @param {string | null} key */
export function showRow(element, key) {
  const line = [...element.querySelectorAll('tr')].find((each) => each.dataset.key === key);
  if (line) makeCurrent(line);
  line?.scrollIntoView({ block: 'nearest' });
}

/** A command as for a shell, which shows its answer below itself. @param {string} line @param {string} [words] */
export function runnable(line, words = line) {
  const result = make('div', { className: 'inset' });
  const element = make('details', {}, make('summary', { title: line }, make('code', {}, words)), result);
  element.ontoggle = () =>
    element.open &&
    loadInto(result, async (job) => {
      const { name, arguments: args } = await call('line', { line }, job);
      return fetchAnswer(name, args, job);
    });
  return element;
}

/** @param {Answer} answer @param {number} index @param {TableOptions} options */
function linesOf({ rows, table, places = [] }, index, { choose, beforeLeaving, keyOf }) {
  /** @type {Row[]} */
  const columns = table.columns.filter((/** @type {Row} */ { look }) => look !== 'below');
  /** @type {string[]} */
  const below = table.columns.flatMap((/** @type {Row} */ { look, cells }) => (look === 'below' && cells[index]) || []);
  const line = make(
    'tr',
    { className: places[index] || choose ? 'goes' : '' },
    ...columns.map(({ look, cells: { [index]: text } }) =>
      make('td', { className: look, title: text.length > 40 ? text : '' }, text),
    ),
  );
  if (keyOf) line.dataset.key = keyOf(rows[index]);
  line.onclick = () => {
    makeCurrent(line);
    if (choose || places[index]) beforeLeaving?.();
    if (choose) choose(rows[index]);
    else if (places[index]) visit(places[index]);
  };
  return [
    line,
    ...below.map((text) =>
      make(
        'tr',
        {},
        make(
          'td',
          { className: 'prose', colSpan: columns.length },
          /^nsyscope (report|whatif) /.test(text) ? runnable(text) : text,
        ),
      ),
    ),
  ];
}

/** The rows' indices; unknown values come last either way. @param {Row} column @param {number} direction */
function orderBy({ look, cells, values }, direction) {
  const isText = look !== 'number' || values.every((/** @type {unknown} */ value) => value === null);
  return [...cells.keys()].sort((a, b) =>
    isText
      ? direction * cells[a].localeCompare(cells[b], 'en', { numeric: true })
      : Number(values[a] === null) - Number(values[b] === null) || direction * (values[a] - values[b]),
  );
}

/** @param {Answer} first @param {TableOptions} options */
function tableOf(first, options) {
  const body = make('tbody');
  let [answer, order, count] = [first, [...first.rows.keys()], 0];
  async function showMore() {
    if (count >= order.length && answer.next_offset && options.again) {
      answer = await options.again({ limit: PAGE_ROWS, offset: answer.next_offset });
      [order, count] = [[...answer.rows.keys()], 0];
    }
    body.append(...order.slice(count, (count += PAGE_ROWS)).flatMap((index) => linesOf(answer, index, options)));
    more.hidden = count >= order.length && !(answer.next_offset && options.again);
  }
  /** @param {number} place @param {HTMLElement} title */
  async function sort(place, title) {
    const whole = first.next_offset && options.again ? await options.again({ limit: MOST_SORTED }) : first;
    if (whole.next_offset) throw new Error('There are too many rows to sort; a filter or a shorter time leaves fewer.');
    const column = whole.table.columns[place];
    const descends = title.ariaSort ? title.ariaSort !== 'descending' : column.look === 'number';
    for (const each of titles)
      if (each) each.ariaSort = each === title ? (descends ? 'descending' : 'ascending') : null;
    [answer, order, count] = [whole, orderBy(column, descends ? -1 : 1), 0];
    fill(body);
    await showMore();
  }
  /** @type {(HTMLElement | false)[]} */
  const titles = first.table.columns.map(
    (/** @type {Row} */ { look, title }, /** @type {number} */ place) =>
      look !== 'below' &&
      make(
        'th',
        { className: look, onclick: () => sort(place, /** @type {HTMLElement} */ (titles[place])).catch(complain) },
        title,
      ),
  );
  const more = button('More rows', showMore);
  showMore();
  return [make('table', { className: 'sorts' }, make('thead', {}, make('tr', {}, ...titles)), body), more];
}

/** @param {Answer} answer @param {TableOptions} [options] @returns {Child[]} */
export function answerOf(answer, options = {}) {
  const notes = notesOf(answer);
  if (answer.text) return [make('pre', {}, answer.text), ...notes];
  return [
    facts(answer.table.facts),
    ...(answer.rows.length ? tableOf(answer, options) : [!notes.length && note('No rows.')]),
    ...notes,
  ];
}

/** @param {string} name @param {Row} args @param {Job} job @param {TableOptions} [options] */
export async function fetchAnswer(name, args, job, options = {}) {
  return answerOf(await call(name, { ...args, limit: PAGE_ROWS }, job), {
    ...options,
    again: (more) => call(name, { ...args, ...more }),
  });
}
