// The list of steps with the marker that finds them, and one step against a typical one.
import { form, textField } from './controls.js';
import { caption, coverControl, withScope } from './cover.js';
import { byId, fill, make } from './dom.js';
import { duration } from './format.js';
import { loadInto } from './loading.js';
import { GUTTER, ROW_HEIGHT, paintStrip, prepare, tone, write } from './paint.js';
import { chooseStep, keyOfStep } from './panel_commands.js';
import { all } from './rows.js';
import { call, commands, stamp } from './source.js';
import { say } from './status.js';
import { fetchOnce } from './strips.js';
import { answerOf, fetchAnswer, showRow } from './table.js';
import { change, view, watchWhileShown } from './view.js';

/** @param {string} name */
async function propertiesOf(name) {
  return (await commands()).find((command) => command.name === name)?.schema.properties;
}

/** @param {HTMLElement} root */
export function stepsPanel(root) {
  const marker = textField(
    'steps.marker',
    'Wrong steps? Name the range, call or kernel that begins one; nothing finds them again',
  );
  const result = make('div');
  marker.value ||= view.marker ?? '';
  async function keepMarker() {
    const { warnings } = await call('report_iterations', { marker: marker.value, 'keep-marker': true, limit: 1 });
    change('marker', (await stamp()).marker, 'steps');
    say(warnings.at(-1) ?? 'The session keeps this choice of steps.', warnings.length ? 'warning' : '');
  }
  const load = () =>
    loadInto(result, async (job) => {
      const { args, words } = withScope({ args: {}, words: 'the whole run' }, await propertiesOf('report_iterations'));
      return [
        caption(words),
        ...(await fetchAnswer('report_iterations', args, job, { choose: chooseStep, keyOf: keyOfStep })),
      ];
    }).then(() => showRow(result, view.step));
  fill(root, form('Set', keepMarker, make('label', { className: 'wide' }, '--marker', marker)), result);
  watchWhileShown(root, ['scope', 'steps'], load);
  watchWhileShown(root, ['step'], () => showRow(result, view.step));
  load();
}

/** Both steps on one scale, in the lanes of the GPU that tells most. @param {Answer} answer @param {Job} job */
async function pairOf({ step, against, gpu, rank }, job) {
  if (!step || gpu === null) return null;
  const [{ head }] = (await call('lanes', { gpu, rank, limit: 1 }, job)).rows;
  const own = all.filter((row) => row.head === head);
  const rows = [
    ...own.filter(({ kind, level }) => kind !== 'events' && level !== null && level < 2),
    ...own.filter(({ kind, level }) => kind === 'events' && !level).slice(0, 2),
  ];
  const width = byId('panels').clientWidth - 44;
  const length = Math.max(step.ns, against.ns) * 1.02;
  const canvas = make('canvas', { ariaLabel: 'The two steps' });
  const context = prepare(canvas, width, 2 * (rows.length + 1) * ROW_HEIGHT);
  let y = 0;
  for (const side of [step, against]) {
    const span = { start: side.start_ns, end: side.start_ns + length };
    const strips = rows.length
      ? await fetchOnce(rows, { start: span.start, end: span.start + side.ns }, width - GUTTER, job)
      : [];
    context.fillStyle = tone('ink');
    context.fillText(
      `${side.name.includes(side.index ?? '') ? side.name : `step ${side.index}, ${side.name}`} · ${duration(side.ns)}`,
      0,
      (y += ROW_HEIGHT) - ROW_HEIGHT / 2,
    );
    for (const [index, strip] of strips.entries()) {
      paintStrip(context, strip, span, { width, y });
      context.fillStyle = tone('faint');
      write(context, rows[index].name, 12, (y += ROW_HEIGHT) - ROW_HEIGHT / 2, GUTTER - 16);
    }
  }
  return canvas;
}

/** @param {HTMLElement} root */
export function contrastPanel(root) {
  const against = textField('contrast.against', 'typical', { className: '' });
  const result = make('div');
  const covers = coverControl(root, 'contrast', ['step'], load);
  function load() {
    loadInto(result, async (job) => {
      const cover = covers.cover.args.iteration
        ? covers.cover
        : { args: {}, words: 'the slowest step, as the cursor is in none' };
      const { args, words } = withScope(cover, await propertiesOf('report_step'));
      const answer = await call('report_step', { ...args, against: against.value || null, limit: 1000 }, job);
      const [summary, ...rest] = answerOf(answer, { beforeLeaving: covers.hold });
      return [answer.step && caption(words), summary, await pairOf(answer, job), ...rest];
    });
  }
  fill(root, form('Run', load, covers.element, make('label', {}, '--against', against)), result);
  load();
}
