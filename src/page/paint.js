// Paints the lanes and the ruler. It fetches nothing and changes nothing.
import { moment } from './format.js';
import { seek, strips } from './rows.js';
import { view } from './view.js';

export const GUTTER = 190;
export const ROW_HEIGHT = 19;
export const OVERVIEW_HEIGHT = 22;

const FONT = '11.5px system-ui, sans-serif';
const styles = getComputedStyle(document.documentElement);
/** @param {string} name */
const tone = (name) => styles.getPropertyValue(`--${name}`);

/** The terminal's colours from 16 up, each with the ink that shows on it. */
const PALETTE = Array.from({ length: 256 }, (_, number) => {
  const [red, green, blue] = [36, 6, 1].map((place) => {
    const level = Math.floor((number - 16) / place) % 6;
    return number >= 232 ? 8 + (number - 232) * 10 : level && 55 + level * 40;
  });
  return { fill: `rgb(${red},${green},${blue})`, ink: 3 * red + 6 * green + blue > 1380 ? '#10141a' : '#fff' };
});

/** Sizes and clears a canvas. @param {HTMLElement} element @param {number} width @param {number} height */
export function prepare(element, width, height) {
  const canvas = /** @type {HTMLCanvasElement} */ (element);
  const [wide, high] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== wide || canvas.height !== high) Object.assign(canvas, { width: wide, height: high });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const context = /** @type {Painter} */ (canvas.getContext('2d'));
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  return Object.assign(context, { font: FONT, textBaseline: 'middle' });
}

/** @param {Span} span @param {number} width of the canvas @returns {(time: number) => number} */
function scaleOf(span, width) {
  const perNs = (width - GUTTER) / (span.end - span.start);
  return (time) => GUTTER + (time - span.start) * perNs;
}

/** @param {Painter} context @param {string} colour @param {[number, number, number, number]} box */
function rectangle(context, colour, ...box) {
  context.fillStyle = colour;
  context.fillRect(...box);
}

/** @param {Painter} context @param {string} text @param {number} x @param {number} y @param {number} room */
function write(context, text, x, y, room) {
  const width = context.measureText(text).width;
  const kept = Math.floor((text.length * (room - 9)) / width);
  if (width <= room) context.fillText(text, x, y);
  else if (kept > 1) context.fillText(`${text.slice(0, kept)}…`, x, y, room);
}

/**
 * @param {Painter} context @param {Strip} strip @param {Span} span
 * @param {{width: number, y: number, selected?: number, isPlain?: boolean}} where
 */
function paintStrip(context, strip, span, { width, y, selected, isPlain }) {
  const xOf = scaleOf(span, width);
  const full = ROW_HEIGHT - 2;
  let reached = 0;
  for (let i = seek(strip, span.start); i < strip.pieces.length; i++) {
    const [start, length, event, colour, eighths, name] = strip.pieces[i];
    const left = Math.round(Math.max(xOf(strip.origin + start), GUTTER));
    const right = Math.max(Math.round(Math.min(xOf(strip.origin + start + length), width)), left + 1);
    if (left > width) break;
    if (right <= reached && event !== selected) continue;
    reached = right;
    const height = eighths ? Math.round((full * eighths) / 8) : full;
    const gap = !eighths && !isPlain && right - left > 3 ? 1 : 0;
    rectangle(context, PALETTE[colour].fill, left, y + 1 + full - height, right - left - gap, height);
    if (name && !isPlain && right - left > 24) {
      context.fillStyle = PALETTE[colour].ink;
      write(context, name, left + 4, y + ROW_HEIGHT / 2 + 0.5, right - left - 8);
    }
    if (event === selected && !eighths && !isPlain) {
      Object.assign(context, { strokeStyle: '#fff', lineWidth: 2 });
      context.strokeRect(left, y + 1, right - left - gap, full);
    }
  }
}

/** @param {Painter} context @param {Row} row @param {number} y */
function paintName(context, row, y) {
  const isHead = row.lane === row.head;
  const badge = row.folded_levels && !row.isOpen ? `+${row.folded_levels} more` : strips.get(row.row)?.gauge ?? '';
  const middle = y + ROW_HEIGHT / 2 + 0.5;
  const x = isHead ? 20 : 32;
  const end = GUTTER - 8 - context.measureText(badge).width;
  if (row.row === view.row) rectangle(context, tone('accent'), 0, y, 2, ROW_HEIGHT);
  context.fillStyle = tone('faint');
  context.fillText(badge, end, middle);
  if (row.isOpen !== undefined) context.fillText(row.isOpen ? '▾' : '▸', x - 12, middle);
  if (isHead) Object.assign(context, { font: `600 ${FONT}`, fillStyle: tone('ink') });
  if (!row.level) write(context, row.name, x, middle, row.kind === 'thread' && row.isOpen ? 600 : end - x - 4);
  context.font = FONT;
}

/** Round times, 110 pixels or more apart. @param {number} width */
function ticks(width) {
  const { start, end } = view.window;
  const least = Math.max(((end - start) * 110) / Math.max(width - GUTTER, 1), 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.ceil(start / step);
  return { step, times: Array.from({ length: Math.floor(end / step) - first + 1 }, (_, i) => (first + i) * step) };
}

/** @param {Painter} context @param {Row[]} rows @param {{width: number, height: number, top: number}} area */
export function paintLanes(context, rows, { width, height, top }) {
  const xOf = scaleOf(view.window, width);
  for (const time of ticks(width).times) rectangle(context, '#ffffff0d', Math.round(xOf(time)), 0, 1, height);
  rows.forEach((row, index) => {
    const y = top + index * ROW_HEIGHT;
    const strip = strips.get(row.row);
    if (row.lane === row.head) rectangle(context, '#232831', 0, y, width, ROW_HEIGHT);
    paintName(context, row, y);
    const selected = view.selected?.file === row.file ? view.selected?.id : undefined;
    context.globalAlpha = row.kind === 'gpu' && row.isOpen ? 0.45 : 1;
    if (strip && !(row.kind === 'thread' && row.isOpen))
      paintStrip(context, strip, view.window, { width, y, selected, isPlain: row.kind === 'gpu' });
    context.globalAlpha = 1;
  });
  if (view.cursor !== null && xOf(view.cursor) >= GUTTER)
    rectangle(context, '#ffffffb0', Math.round(xOf(view.cursor)), 0, 1, height);
}

/** @param {Painter} context @param {Strip | undefined} overview @param {number} width @param {number} height */
export function paintRuler(context, overview, width, height) {
  const xOf = scaleOf(view.window, width);
  const inWhole = scaleOf(view.bounds, width);
  const middle = (OVERVIEW_HEIGHT + height) / 2;
  const [left, right] = [view.window.start, view.window.end].map(inWhole);
  context.globalAlpha = 0.3;
  if (overview) paintStrip(context, overview, view.bounds, { width, y: 2, isPlain: true });
  context.globalAlpha = 1;
  rectangle(context, '#6cb6ff30', left, 2, right - left, ROW_HEIGHT);
  Object.assign(context, { strokeStyle: tone('accent'), lineWidth: 1.5, fillStyle: tone('faint') });
  context.strokeRect(left, 2, Math.max(right - left - 1, 1), ROW_HEIGHT);
  context.fillText('overview', 20, OVERVIEW_HEIGHT / 2 + 1);

  const { step, times } = ticks(width);
  for (const time of times) {
    rectangle(context, tone('faint'), Math.round(xOf(time)), height - 14, 1, 14);
    context.fillText(moment(time, step), xOf(time) + 5, middle + 2);
  }
  for (const { start_ns: start, end_ns: end } of view.bookmarks) {
    rectangle(context, tone('mark'), inWhole(start) - 1, 2, 3, 7);
    const from = Math.max(xOf(start), GUTTER);
    if (end < view.window.start || start > view.window.end) continue;
    rectangle(context, tone('mark'), from, height - 3, Math.min(xOf(end), width) - from, 2);
    context.fillText('◆', from - 4, height - 5);
  }
}
