// The flame graph. A click goes to a box's longest instance, and a double click zooms.
import { button, checkbox, choice } from './controls.js';
import { caption, coverControl, withScope } from './cover.js';
import { fill, make, percent } from './dom.js';
import { readable } from './format.js';
import { loadInto } from './loading.js';
import { PALETTE, ROW_HEIGHT } from './paint.js';
import { visit } from './place.js';
import { callForAll } from './source.js';
import { notesOf } from './table.js';

/** @param {HTMLElement} root */
export function flamePanel(root) {
  const bottomUp = Object.assign(checkbox('flame.bottom-up'), { onchange: () => load() });
  const [controls, result] = [make('span', { className: 'buttons' }), make('div')];
  const covers = coverControl(root, 'flame', ['step', 'window', 'range', 'run'], () => load());
  /** The subjects come with the first answer. @type {HTMLSelectElement | undefined} */
  let subject;

  /** @param {Row} row @param {Row | null} place */
  function boxOf(row, place) {
    const figures = [row.amount, row.count > 1 && `×${readable(row.count, 'count')}`, readable(row.width, 'share')]
      .filter(Boolean)
      .join(' · ');
    const { fill: background, ink: color } = PALETTE[row.colour];
    return make(
      'div',
      {
        title: `${row.name}\n${figures}`,
        style: {
          left: percent(row.left),
          width: percent(row.width),
          top: `${row.depth * ROW_HEIGHT}px`,
          background,
          color,
        },
        onclick: (/** @type {MouseEvent} */ { detail }) => {
          if (detail > 1 || !place) return;
          covers.hold();
          visit(place, { 'on-thread': row.thread });
        },
        ondblclick: () => load(row.depth ? row.frame : row.parent),
      },
      row.width > 0.02 && `${row.name} · ${row.amount}`,
    );
  }

  /** @param {number | null} [zoom] */
  function load(zoom = null) {
    loadInto(result, async (job) => {
      const { args, words } = withScope(covers.cover);
      const answer = await callForAll(
        'page_flame',
        { ...args, of: subject?.value, 'bottom-up': bottomUp.checked, zoom },
        job,
      );
      if (!subject) {
        const offered = choice(
          'flame.of',
          answer.subjects.map((/** @type {Row} */ { key, title }) => [key, title]),
        );
        subject = Object.assign(offered, { value: answer.subject, onchange: () => load() });
      }
      fill(
        controls,
        subject,
        ['native', 'python'].includes(answer.subject) && make('label', {}, bottomUp, 'bottom up'),
        zoom ? button('Zoom out', () => load()) : null,
      );
      const depth = answer.rows.reduce((most, row) => Math.max(most, row.depth + 1), 0);
      return [
        caption(`${words}. A click goes there, and a double click zooms`),
        make(
          'div',
          { className: 'flame', style: { height: `${depth * ROW_HEIGHT}px` } },
          ...answer.rows.map((row, index) => boxOf(row, answer.places[index])),
        ),
        ...notesOf(answer),
      ];
    });
  }
  fill(root, make('form', { className: 'bar' }, covers.element, controls), result);
  load();
}
