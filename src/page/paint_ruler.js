// Paints the whole run, as its steps or else its first row, and under it the times in view.
import { moment } from './format.js';
import { GUTTER, PALETTE, ROW_HEIGHT, paintStrip, rectangle, scaleOf, ticks, tone } from './paint.js';
import { view } from './view.js';

export const OVERVIEW_HEIGHT = 24;
export const RULER_HEIGHT = 44;
const WIDEST_BAR = 40;

/** @param {Row[]} steps @param {number} pixels beside the names */
export function barWidth(steps, pixels) {
  return Math.min(pixels / steps.length, WIDEST_BAR);
}

/** Paints a bar for each step. @param {Painter} context @param {Row[]} steps @param {number} width
 * @returns {(time: number) => number} */
function paintSteps(context, steps, width) {
  const each = barWidth(steps, width - GUTTER);
  steps.forEach(({ height, colour }, index) => {
    const tall = Math.max(height * ROW_HEIGHT, 2);
    rectangle(
      context,
      PALETTE[colour].fill,
      GUTTER + index * each,
      2 + ROW_HEIGHT - tall,
      each > 4 ? each - 2 : each,
      tall,
    );
  });
  return (time) => {
    const index = Math.max(
      steps.findLastIndex((step) => step.start_ns <= time),
      0,
    );
    const { start_ns: start, end_ns: end } = steps[index];
    const length = Math.max((steps[index + 1]?.start_ns ?? end) - start, 1);
    return GUTTER + each * (index + Math.max(Math.min((time - start) / length, 1), 0));
  };
}

/** @param {Painter} context @param {Row[]} steps @param {Strip | undefined} overview @param {number} width */
export function paintRuler(context, steps, overview, width) {
  const xOf = scaleOf(view.window, width);
  const hasSteps = steps.length > 1;
  context.globalAlpha = hasSteps ? 0.85 : 0.3;
  if (overview && !hasSteps) paintStrip(context, overview, view.bounds, { width, y: 2, isPlain: true });
  const inWhole = hasSteps ? paintSteps(context, steps, width) : scaleOf(view.bounds, width);
  const [left, right] = [view.window.start, view.window.end].map(inWhole);
  context.globalAlpha = 1;
  rectangle(context, '#6cb6ff30', left, 2, right - left, ROW_HEIGHT);
  Object.assign(context, { strokeStyle: hasSteps ? '#fff' : tone('accent'), lineWidth: 1.5, fillStyle: tone('faint') });
  context.strokeRect(left, 1.5, Math.max(right - left - 1, 1), ROW_HEIGHT + 1);
  context.fillText(
    hasSteps ? `steps${view.step ? ` · at ${view.step}` : ''}` : 'overview',
    20,
    OVERVIEW_HEIGHT / 2 + 1,
    GUTTER - 28,
  );

  const { step, times } = ticks(width);
  for (const time of times) {
    rectangle(context, tone('faint'), Math.round(xOf(time)), RULER_HEIGHT - 14, 1, 14);
    context.fillText(moment(time, step), xOf(time) + 5, RULER_HEIGHT - 9);
  }
  for (const { start_ns: start, end_ns: end } of view.bookmarks) {
    rectangle(context, tone('mark'), inWhole(start) - 1, 2, 3, 7);
    const from = Math.max(xOf(start), GUTTER);
    if (end < view.window.start || start > view.window.end) continue;
    rectangle(context, tone('mark'), from, RULER_HEIGHT - 3, Math.min(xOf(end), width) - from, 2);
    context.fillText('◆', from - 4, RULER_HEIGHT - 5);
  }
}
