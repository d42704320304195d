// The heat map: ranks down, steps across. A cell leads to that rank in that step.
import { choice } from './controls.js';
import { caption } from './cover.js';
import { facts, fill, make, makeCurrent } from './dom.js';
import { readable } from './format.js';
import { loadInto } from './loading.js';
import { visit } from './place.js';
import { callForAll } from './source.js';
import { notesOf } from './table.js';
import { watchWhileShown } from './view.js';

/** @param {Row} row @param {Row} place @param {number} line */
function cellOf({ rank, column, name, ns, heat, cause }, place, line) {
  return make('i', {
    title: [`rank ${rank}`, name, readable(ns, 'duration'), cause].filter(Boolean).join(' · '),
    style: {
      gridArea: `${line} / ${column + 2}`,
      background: `color-mix(in srgb, var(--bad) ${Math.round(heat * 100)}%, var(--line))`,
    },
    onclick: (/** @type {Event} */ event) => (makeCurrent(/** @type {HTMLElement} */ (event.target)), visit(place)),
  });
}

/** @param {HTMLElement} root */
export function ranksPanel(root) {
  const figure = choice('ranks.of', [
    ['', 'lateness, or else idle time'],
    ['late', 'how late a rank arrives'],
    ['compute'],
    ['communication', 'exposed communication'],
    ['idle'],
  ]);
  const result = make('div');
  const load = () =>
    loadInto(result, async (job) => {
      const answer = await callForAll('page_ranks', { of: figure.value || null }, job);
      const most = Math.max(...answer.rows.map(({ ns }) => ns ?? 0));
      const lines = new Map([...new Set(answer.rows.map(({ rank }) => rank))].map((rank, index) => [rank, index + 1]));
      return [
        facts([['straggler', answer.summary]]),
        make(
          'div',
          { className: 'heat' },
          ...[...lines].map(([rank, line]) => make('span', { style: { gridArea: `${line} / 1` } }, `rank ${rank}`)),
          ...answer.rows.map((row, index) => cellOf(row, answer.places[index], lines.get(row.rank) ?? 0)),
        ),
        answer.figure &&
          caption(
            `${answer.rows[0]?.name} to ${answer.rows.at(-1)?.name}, whatever the filter. ` +
              `The redder, the more '${answer.figure}', up to ${readable(most, 'duration')}`,
          ),
        ...notesOf(answer),
      ];
    });
  figure.onchange = load;
  fill(root, make('form', { className: 'bar' }, figure), result);
  watchWhileShown(root, ['steps'], load);
  load();
}
