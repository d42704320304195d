// What is known of an event: beside the pointer, and at the side for the selection.
import { button, byId, facts, fill, loadInto, make } from './dom.js';
import { call, isServed, spanArgument } from './source.js';
import { complain, say } from './status.js';
import { locate } from './timeline.js';
import { centre, fit, point, view, watch } from './view.js';

const HOVER_DELAY_MS = 60;
const HOVER_FACTS = 8;
let hoverTimer = 0;

/** @param {Answer} event @param {number} [most] */
function describe(event, most) {
  const rows = most ? event.rows.filter((row) => row.text.length < 160).slice(0, most) : event.rows;
  return [make('h3', {}, event.name), facts(rows.map((row) => [row.title, row.text]))];
}

/** Says a counter's value at a moment. @param {Row} row @param {number} time */
async function sayValue(row, time) {
  const start = Math.round(time);
  const args = { window: spanArgument({ start, end: start + 1 }), columns: 1, rows: String(row.row), page: true };
  const gauge = (await call('lanes', args).catch(() => null))?.rows[0]?.gauge;
  if (gauge) say(`${row.name}: ${gauge}`);
}

/** @param {PointerEvent | null} pointer */
export function hover(pointer) {
  const box = byId('hover');
  const { row, piece, time } = pointer ? locate(pointer) : {};
  clearTimeout(hoverTimer);
  hoverTimer = 0;
  box.hidden = true;
  if (isServed && row?.kind === 'metric' && piece && time !== undefined)
    hoverTimer = setTimeout(() => sayValue(row, time), HOVER_DELAY_MS);
  if (!pointer || !row || !piece || piece[2] < 0) return;
  const timer = setTimeout(async () => {
    const event = await call('event', { file: row.file, id: piece[2] }).catch(() => null);
    if (!event || timer !== hoverTimer) return;
    fill(box, ...describe(event, HOVER_FACTS),
      piece[4] > 0 && make('p', { className: 'faint' }, 'One of several here; zoom in for the rest.'));
    Object.assign(box.style, { left: '0', top: '0' });
    box.hidden = false;
    box.style.left = `${Math.min(pointer.clientX + 14, innerWidth - box.offsetWidth - 8)}px`;
    box.style.top = `${Math.min(pointer.clientY + 16, innerHeight - box.offsetHeight - 8)}px`;
  }, HOVER_DELAY_MS);
  hoverTimer = timer;
}

export async function fitSelection() {
  if (!view.selected) return say('Nothing is selected.');
  const event = await call('event', view.selected);
  return fit({ start: event.start_ns, end: event.end_ns });
}

/** From GPU work to its launch call, and back. */
export async function followLink() {
  const link = view.selected && (await call('event', view.selected)).link;
  if (!view.selected || link === null) return say('Select GPU work or a launch call to follow its link.');
  const linked = { file: view.selected.file, id: link };
  const { start_ns: start } = await call('event', linked);
  if (start < view.window.start || start > view.window.end) centre(start);
  return point(start, linked);
}

export function startDetails() {
  const side = byId('details');
  watch(['cursor'], () => {
    const { selected } = view;
    side.hidden = !selected;
    if (!selected) return;
    loadInto(side, async () => {
      const event = await call('event', selected);
      return [...describe(event), make('form', {},
        button('Zoom to it', () => fitSelection().catch(complain)),
        event.link !== null && button('Launch or work', () => followLink().catch(complain)))];
    });
  });
}
