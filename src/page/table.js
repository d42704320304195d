// Any command's answer: its text, or its rows and notes.
import { button, facts, loadInto, make } from './dom.js';
import { call } from './source.js';
import { complain } from './status.js';
import { visit } from './view.js';

const PAGE_ROWS = 200;

/** @param {Answer} answer */
export function notesOf({ warnings = [], notes = [] }) {
  /** @param {string} className @returns {(text: string) => HTMLElement} */
  const line = (className) => (text) => make('p', { className }, text);
  return [...warnings.map(line('warning')), ...notes.map(line('note'))];
}

/** @param {HTMLElement} line */
export function makeCurrent(line) {
  line.parentElement?.querySelector('.current')?.classList.remove('current');
  line.classList.add('current');
  line.scrollIntoView({ block: 'nearest' });
}

/** @param {Answer} answer */
function linesOf({ rows, table, places = [] }) {
  /** @type {Row[]} */
  const columns = table.columns.filter((/** @type {Row} */ { look }) => look !== 'below');
  /** @type {Row[]} */
  const below = table.columns.filter((/** @type {Row} */ { look }) => look === 'below');
  return rows.flatMap((_, index) => {
    const place = places[index];
    const line = make('tr', { className: place ? 'goes' : '' }, ...columns.map(({ look, cells: { [index]: text } }) =>
      make('td', { className: look, title: text.length > 60 ? text : '' }, text)));
    line.onclick = () => {
      makeCurrent(line);
      if (!place) return;
      visit({ start: place.start_ns, end: place.end_ns }, place.event === null ? null : { file: place.file, id: place.event });
    };
    return [line, ...below.filter(({ cells }) => cells[index]).map(({ cells }) =>
      make('tr', {}, make('td', { className: 'prose', colSpan: columns.length }, cells[index])))];
  });
}

/** @param {HTMLElement} element @param {string} name @param {Row} args */
export function showAnswer(element, name, args) {
  return loadInto(element, async () => {
    let page = await call(name, { ...args, limit: PAGE_ROWS });
    if (page.text) return [make('pre', {}, page.text), ...notesOf(page)];
    const head = make('tr', {}, ...page.table.columns.map((/** @type {Row} */ { look, title }) =>
      look !== 'below' && make('th', { className: look }, title)));
    const body = make('tbody', {}, ...linesOf(page));
    const more = button('More rows', async () => {
      more.hidden = true;
      try {
        page = await call(name, { ...args, limit: PAGE_ROWS, offset: page.next_offset });
        body.append(...linesOf(page));
      } catch (error) {
        complain(error);
      }
      more.hidden = !page.next_offset;
    });
    more.hidden = !page.next_offset;
    const notes = notesOf(page);
    if (args.filter) notes.unshift(make('p', { className: 'warning' }, `Only names that match '${args.filter}' count.`));
    return [facts(page.table.facts), page.rows.length ? make('table', {}, make('thead', {}, head), body)
      : !notes.length && make('p', { className: 'note' }, 'No rows.'), more, ...notes];
  });
}
