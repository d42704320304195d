// Any command's answer: its text, or its rows and notes.
import { button, loadInto, make } from './dom.js';
import { readable } from './format.js';
import { call } from './source.js';
import { complain } from './status.js';
import { visit } from './view.js';

/** @typedef {import('./source.js').Row} Row */
/** @typedef {import('./source.js').Answer} Answer */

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

/** @param {Row} column */
function alignment({ type }) {
  return ['text', 'any', 'chart'].includes(type) ? 'text' : '';
}

/** @param {Answer} answer @param {number} index @returns {import('./source.js').Span | null} */
function placeOf({ rows, places }, index) {
  const { start_ns: start, duration_ns: length } = rows[index];
  if (places) return places[index] && { start: places[index].start_ns, end: places[index].end_ns };
  return typeof start === 'number' && typeof length === 'number' ? { start, end: start + length } : null;
}

/** @param {Answer} answer @param {Row[]} columns @param {Row[]} below */
function linesOf(answer, columns, below) {
  return answer.rows.flatMap((row, index) => {
    const place = placeOf(answer, index);
    const line = make('tr', { className: place ? 'goes' : '' }, ...columns.map((column) => {
      const text = readable(row[column.key], column.type);
      return make('td', { className: alignment(column), title: text.length > 60 ? text : '' }, text);
    }));
    line.onclick = () => {
      makeCurrent(line);
      if (place) visit(place);
    };
    return [line, ...below.filter(({ key }) => row[key]).map(({ key }) =>
      make('tr', {}, make('td', { className: 'prose', colSpan: columns.length }, row[key])))];
  });
}

/** @param {HTMLElement} element @param {string} name @param {Row} args */
export function showAnswer(element, name, args) {
  return loadInto(element, async () => {
    let page = await call(name, { ...args, limit: PAGE_ROWS });
    if (page.text) return [make('pre', {}, page.text), ...notesOf(page)];
    /** @type {Row[]} */
    const titled = (page.columns ?? []).filter((/** @type {Row} */ column) => column.title && column.key);
    const below = titled.filter(({ type }) => type === 'prose' || type === 'code');
    const columns = titled.filter((column) => !below.includes(column));
    const head = make('tr', {}, ...columns.map((column) => make('th', { className: alignment(column) }, column.title)));
    const body = make('tbody', {}, ...linesOf(page, columns, below));
    const more = button('More rows', async () => {
      more.hidden = true;
      try {
        page = await call(name, { ...args, limit: PAGE_ROWS, offset: page.next_offset });
        body.append(...linesOf(page, columns, below));
      } catch (error) {
        complain(error);
      }
      more.hidden = !page.next_offset;
    });
    more.hidden = !page.next_offset;
    const notes = notesOf(page);
    return [page.rows.length ? make('table', {}, make('thead', {}, head), body)
      : !notes.length && make('p', { className: 'note' }, 'No rows.'), more, ...notes];
  });
}
