// The box beside the pointer. Whatever else happens takes it away.
import { byId, facts, fill, make, note } from './dom.js';
import { call, isServed, spanArgument } from './source.js';
import { locate } from './timeline.js';
import { watch } from './view.js';

const DELAY_MS = 60;
const MOST_FACTS = 6;
let timer = 0;

export function hideHover() {
  clearTimeout(timer);
  timer = 0;
  byId('hover').hidden = true;
}

/** @param {MouseEvent} pointer @param {() => Promise<Child[]> | Child[]} describe */
export function showHover(pointer, describe) {
  const box = byId('hover');
  hideHover();
  const own = (timer = setTimeout(async () => {
    const children = await Promise.resolve(describe()).catch(() => []);
    if (own !== timer || !children.length) return;
    fill(box, ...children);
    Object.assign(box.style, { left: '0', top: '0' });
    box.hidden = false;
    box.style.left = `${Math.min(pointer.clientX + 14, innerWidth - box.offsetWidth - 8)}px`;
    box.style.top = `${Math.min(pointer.clientY + 16, innerHeight - box.offsetHeight - 8)}px`;
  }, DELAY_MS));
}

/** @param {PointerEvent} pointer */
export function hoverInLanes(pointer) {
  const { row, piece, time } = locate(pointer);
  showHover(pointer, async () => {
    if (piece && row.kind === 'metric' && isServed) {
      const args = {
        window: spanArgument({ start: time, end: time + 1 }),
        columns: 1,
        rows: String(row.row),
        page: true,
      };
      return [facts([[row.name, (await call('lanes', args)).rows[0].gauge || '–']])];
    }
    if (!piece || piece[2] < 0) return [];
    const { name, rows } = await call('event', { file: row.file, id: piece[2] });
    const short = rows.filter(({ text }) => text.length < 160).slice(0, MOST_FACTS);
    return [
      make('h3', {}, name),
      facts(short.map(({ title, text }) => [title, text])),
      piece[4] > 0 && note('One of several here; zoom in for the rest.'),
    ];
  });
}

export function startHover() {
  watch(['window', 'cursor', 'lanes', 'scope'], hideHover);
  for (const kind of ['keydown', 'scroll']) addEventListener(kind, hideHover, true);
  byId('lanes').onpointerleave = byId('ruler').onpointerleave = hideHover;
}
