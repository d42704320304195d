// Before and after: the verdict, and each figure of the two runs side by side.
import { fill, form, loadInto, make, textField } from './dom.js';
import { readable } from './format.js';
import { call } from './source.js';
import { notesOf } from './table.js';
import { announce } from './view.js';

/** @typedef {import('./source.js').Row} Row */

const TITLES = ['what', 'name', 'before', 'after', 'change', '95% interval', 'in all', 'before and after, in all'];

/** @param {number | null} ns @param {number} most @param {string} side */
function meter(ns, most, side) {
  const bar = make('span', { className: `meter ${side}`, hidden: ns === null });
  bar.style.width = `${((ns ?? 0) / most) * 100}%`;
  return bar;
}

/** @param {Row} row @param {number} most */
function line(row, most) {
  const interval = [row.change_low, row.change_high].map((bound) => readable(bound, 'change'));
  return make('tr', {},
    make('td', { className: 'text faint' }, row.kind.replace('_', ' ')),
    make('td', { className: 'text', title: row.name }, row.name),
    make('td', {}, readable(row.before_each_ns, 'duration')), make('td', {}, readable(row.after_each_ns, 'duration')),
    make('td', { className: row.trend ?? '' }, row.change === null && row.trend ? row.trend : readable(row.change, 'change')),
    make('td', { className: 'faint' }, row.change_low === null ? interval[0] : interval.join(' to ')),
    make('td', {}, readable(row.delta_ns, 'delta')),
    make('td', { className: 'meters' }, meter(row.before_ns, most, 'before'), meter(row.after_ns, most, 'after')));
}

/** @param {string} path */
async function compare(path) {
  const answer = await call('diff', { ...(path && { paths: [path] }), limit: 500 });
  const most = Math.max(1, ...answer.rows.flatMap((row) => [row.before_ns ?? 0, row.after_ns ?? 0]));
  const head = TITLES.map((title, i) => make('th', { className: i < 2 || i === 7 ? 'text' : '' }, title));
  announce('session');
  return [make('p', { className: `verdict ${answer.verdict}` }, answer.summary),
    answer.metric && make('p', {}, answer.metric),
    make('table', {}, make('thead', {}, make('tr', {}, ...head)),
      make('tbody', {}, ...answer.rows.map((row) => line(row, most)))),
    answer.next_offset && make('p', { className: 'note' }, 'nsyscope diff --all lists the rest.'), ...notesOf(answer)];
}

/** @param {HTMLElement} root */
export function comparePanel(root) {
  const path = textField('after', 'The run after: a path on the server, or nothing for the last one');
  const result = make('div');
  fill(root, form('Compare', () => loadInto(result, () => compare(path.value.trim())), path), result);
}
