// Paints the lanes. It fetches nothing and changes nothing.
import { all } from './rows.js';
import { path, seek, strips } from './strips.js';
import { view } from './view.js';

export const GUTTER = 170;
export const ROW_HEIGHT = 19;

const FONT = '11.5px system-ui, sans-serif';
const styles = getComputedStyle(document.documentElement);
/** @param {string} name */
export const tone = (name) => styles.getPropertyValue(`--${name}`);

/** The terminal's colours from 16 up, each with the ink that shows on it. */
export const PALETTE = Array.from({ length: 256 }, (_, number) => {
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
export function scaleOf(span, width) {
  const perNs = (width - GUTTER) / (span.end - span.start);
  return (time) => GUTTER + (time - span.start) * perNs;
}

/** @param {Painter} context @param {string} colour @param {[number, number, number, number]} box */
export function rectangle(context, colour, ...box) {
  context.fillStyle = colour;
  context.fillRect(...box);
}

/** @param {Painter} context @param {string} text @param {number} x @param {number} y @param {number} room */
export function write(context, text, x, y, room) {
  const width = context.measureText(text).width;
  const kept = Math.floor((text.length * (room - 9)) / width);
  if (width <= room) context.fillText(text, x, y);
  else if (kept > 1) context.fillText(`${text.slice(0, kept)}…`, x, y, room);
}

/**
 * @param {Painter} context @param {Strip} strip @param {Span} span
 * @param {{width: number, y: number, isPlain?: boolean}} where
 */
export function paintStrip(context, strip, span, { width, y, isPlain }) {
  const xOf = scaleOf(span, width);
  const full = ROW_HEIGHT - 2;
  let reached = 0;
  for (let i = seek(strip, span.start); i < strip.pieces.length; i++) {
    const [start, length, , colour, eighths, name] = strip.pieces[i];
    const left = Math.round(Math.max(xOf(strip.origin + start), GUTTER));
    const right = Math.max(Math.round(Math.min(xOf(strip.origin + start + length), width)), left + 1);
    if (left > width) break;
    if (right <= reached) continue;
    reached = right;
    const height = eighths ? Math.round((full * eighths) / 8) : full;
    const gap = !eighths && !isPlain && right - left > 3 ? 1 : 0;
    rectangle(context, PALETTE[colour].fill, left, y + 1 + full - height, right - left - gap, height);
    if (name && !isPlain && right - left > 24) {
      context.fillStyle = PALETTE[colour].ink;
      write(context, name, left + 4, y + ROW_HEIGHT / 2 + 0.5, right - left - 8);
    }
  }
  for (const [start, length, label] of strip.runs ?? []) {
    const left = Math.max(xOf(strip.origin + start), GUTTER) + 2;
    const wide = context.measureText(label).width + 6;
    if (left + wide > xOf(strip.origin + start + length)) continue;
    rectangle(context, '#10141ab0', left, y + 3, wide, ROW_HEIGHT - 6);
    context.fillStyle = '#fff';
    context.fillText(label, left + 3, y + ROW_HEIGHT / 2 + 0.5);
  }
}

/**
 * Dims what is off the critical path.
 * @param {Painter} context @param {Row} row @param {number} y @param {number} width
 */
function paintPath(context, row, y, width) {
  const lit = path?.lit.get(row.lane);
  if (!path || !lit || !view.lightsPath) return;
  const xOf = scaleOf(view.window, width);
  let from = path.span.start;
  for (const [start, end] of [...lit, [path.span.end, path.span.end]]) {
    const [left, right, beyond] = [from, start, end].map((time) => Math.max(xOf(time), GUTTER));
    rectangle(context, '#14171cc8', left, y, right - left, ROW_HEIGHT);
    if (row.lane === row.head) rectangle(context, tone('accent'), right, y + ROW_HEIGHT - 2, beyond - right, 2);
    from = end;
  }
}

/** However narrow it is. @param {Painter} context @param {Span} span @param {number} y @param {number} width */
function paintSelection(context, span, y, width) {
  const [left, right] = [span.start, span.end].map(scaleOf(view.window, width));
  if (right < GUTTER || left > width) return;
  const from = Math.max(left - 1, GUTTER);
  Object.assign(context, { strokeStyle: '#fff', lineWidth: 2 });
  context.strokeRect(from, y + 1, Math.max(Math.min(right, width) - from + 1, 4), ROW_HEIGHT - 2);
}

/** @param {Painter} context @param {Row} row @param {number} y @param {boolean} isTop its head is out of sight */
function paintName(context, row, y, isTop) {
  const isHead = row.lane === row.head;
  const badge = row.folded_levels && !row.isOpen ? `+${row.folded_levels} more` : (strips.get(row.row)?.gauge ?? '');
  const middle = y + ROW_HEIGHT / 2 + 0.5;
  const x = isHead ? 20 : 32;
  const end = GUTTER - 8 - context.measureText(badge).width;
  if (row.row === view.row) rectangle(context, tone('accent'), 0, y, 3, ROW_HEIGHT);
  context.fillStyle = tone('faint');
  context.fillText(badge, end, middle);
  if (row.isOpen !== undefined && (isHead || !isTop)) context.fillText(row.isOpen ? '▾' : '▸', x - 12, middle);
  if (isHead) Object.assign(context, { font: `600 ${FONT}`, fillStyle: tone('ink') });
  const name = `${view.pinned.includes(row.lane) ? '↑ ' : ''}${row.name}${view.hidden.includes(row.lane) ? ' (hidden)' : ''}`;
  if (isTop && !isHead)
    write(context, `${all.find(({ lane }) => lane === row.head)?.name} › ${name}`, 6, middle, end - 10);
  else if (!row.level) write(context, name, x, middle, row.kind === 'thread' && row.isOpen ? 600 : end - x - 4);
  context.font = FONT;
}

/** Round times, 110 pixels or more apart. @param {number} width */
export function ticks(width) {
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
    context.globalAlpha = row.kind === 'gpu' && row.isOpen ? 0.45 : 1;
    if (strip && !(row.kind === 'thread' && row.isOpen))
      paintStrip(context, strip, view.window, { width, y, isPlain: row.kind === 'gpu' });
    context.globalAlpha = 1;
    paintPath(context, row, y, width);
    paintName(context, row, y, Math.round(y / ROW_HEIGHT) === 0);
    if (row.row === view.row && view.selected?.span) paintSelection(context, view.selected.span, y, width);
  });
  if (view.range) {
    const [left, right] = [view.range.start, view.range.end].map((time) => Math.max(xOf(time), GUTTER));
    rectangle(context, '#6cb6ff28', left, 0, Math.max(right - left, 1), height);
  }
  if (view.cursor !== null && xOf(view.cursor) >= GUTTER)
    rectangle(context, '#ffffffb0', Math.round(xOf(view.cursor)), 0, 1, height);
}
