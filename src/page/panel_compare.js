// Before and after: the verdict, and each figure of the two runs side by side.
import { fill, form, loadInto, make, textField } from './dom.js';
import { readable } from './format.js';
import { call } from './source.js';
import { say } from './status.js';
import { notesOf } from './table.js';
import { announce } from './view.js';

const TITLES = ['what', 'before', 'after', 'change', '95% interval', 'in all', 'before and after'];
const NAMED = new Map([['kernel', 'kernel '], ['nvtx', 'range ']]);

/** @param {number | null} ns @param {number} most @param {string} side */
function meter(ns, most, side) {
  const bar = make('span', { className: `meter ${side}`, hidden: ns === null });
  bar.style.width = `${((ns ?? 0) / most) * 100}%`;
  return bar;
}

/** @param {Row} row */
function line(row) {
  const most = Math.max(1, row.before_ns ?? 0, row.after_ns ?? 0);
  const interval = [row.change_low, row.change_high].map((bound) => readable(bound, 'change'));
  return make('tr', {},
    make('td', { className: 'text', title: row.name }, make('span', { className: 'faint' }, NAMED.get(row.kind)), row.name),
    make('td', {}, readable(row.before_each_ns, 'duration')), make('td', {}, readable(row.after_each_ns, 'duration')),
    make('td', { className: row.trend ?? '' }, row.change === null && row.trend ? row.trend : readable(row.change, 'change')),
    make('td', { className: 'faint' }, row.change_low === null ? interval[0] : interval.join(' to ')),
    make('td', {}, readable(row.delta_ns, 'delta')),
    make('td', { className: 'meters' }, meter(row.before_ns, most, 'before'), meter(row.after_ns, most, 'after')));
}

/** @param {string} path */
async function compare(path) {
  const answer = await call('diff', { ...(path && { paths: [path] }), limit: 500 });
  const head = TITLES.map((title, i) => make('th', { className: i % (TITLES.length - 1) ? '' : 'text' }, title));
  announce('session');
  say();
  return [make('p', { className: 'verdict' },
    make('strong', { className: answer.verdict }, answer.verdict), answer.summary.slice(answer.verdict.length)),
    answer.metric && make('p', {}, answer.metric),
    make('table', { className: 'changes' }, make('thead', {}, make('tr', {}, ...head)),
      make('tbody', {}, ...answer.rows.map(line))),
    answer.next_offset && make('p', { className: 'note' }, 'nsyscope diff --all lists the rest.'), ...notesOf(answer)];
}

/** @param {HTMLElement} root */
export function comparePanel(root) {
  const path = textField('after', 'The run after: a path on the server, or nothing for the last one');
  const result = make('div');
  fill(root, form('Compare', () => loadInto(result, () => compare(path.value.trim())), path), result);
}
