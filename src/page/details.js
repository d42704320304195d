// What is under the cursor, at the side: an event, or why the GPU is idle there.
import { button } from './controls.js';
import { byId, facts, make, note, percent } from './dom.js';
import { duration } from './format.js';
import { loadInto } from './loading.js';
import { askWhatIf, openLaunch } from './panel_commands.js';
import { cursorArguments, take } from './place.js';
import { call, isServed, spanOf } from './source.js';
import { copy } from './status.js';
import { announce, change, view, watchWhileShown } from './view.js';

/** The event's time in each step, or at each call. @param {Answer} answer */
function trendOf({ trend, trend_is_by_step: isByStep }) {
  if (!trend) return [];
  /** @type {number[]} */
  const [own, median, ...times] = JSON.parse(trend);
  const most = Math.max(...times, 1);
  return [
    make(
      'div',
      { className: 'trend' },
      ...times.map((ns, index) =>
        make('i', {
          className: index === own ? 'own' : '',
          title: ns < 0 ? '' : duration(ns),
          style: { height: percent(Math.max(ns, 0) / most) },
        }),
      ),
    ),
    note(`${isByStep ? 'in each step' : 'each time'}: median ${duration(median)}, at most ${duration(most)}`),
  ];
}

export async function copyName() {
  await copy((await take('copy')).copied);
}

/** From a kernel that a report has, the link leads there first. */
export async function followLink() {
  const { launch, pane } = await take('follow-link');
  if (pane === 'ncu') openLaunch(launch);
}

async function followToLaunch() {
  if ((await take('follow-link')).pane === 'ncu') await take('follow-link');
}

export async function explainKernel() {
  const { launch, copied, pane } = await take('kernel-report');
  if (copied) await copy(copied, `no report has this kernel, and this profiles it: ${copied}`);
  else if (pane) openLaunch(launch);
}

/** @param {Answer} answer */
function buttonsOf({ event, scale, rows }) {
  const isEvent = event !== null;
  return make(
    'div',
    { className: 'buttons' },
    isEvent && button('Zoom', () => take('fit-selection'), 'f'),
    isServed && button(isEvent ? 'Launch ⇄ work' : 'Next launch', followToLaunch, 'o'),
    isServed && scale && button('What if…', askWhatIf, 'A'),
    isServed &&
      button(isEvent ? 'Why idle' : 'Largest gap', () => take(isEvent ? 'why-idle' : 'next-gap'), isEvent ? 'w' : 'W'),
    isServed && rows.some(({ title }) => title === 'ncu') && button('ncu', explainKernel, 'K'),
    isServed && isEvent && button('Copy name', copyName, 'y'),
  );
}

/** The program knows which event and step are under the cursor. @param {Answer} answer */
function settle({ event, file, selection, step }) {
  if (event !== null) view.selected = { file, id: event, span: spanOf(selection) ?? undefined };
  change('step', step, 'step');
  announce('paint');
}

/** @param {Job} job */
async function describe(job) {
  const asked = cursorArguments();
  const answer = await call('page_act', { ...asked, show: 'details', limit: 500 }, job);
  if (JSON.stringify(asked) === JSON.stringify(cursorArguments())) settle(answer);
  const isFullName = (/** @type {Row} */ { title }) => title === 'name';
  return [
    make('h3', {}, answer.name),
    note(answer.facts, ''),
    note(answer.path),
    buttonsOf(answer),
    ...answer.rows.filter(isFullName).map(({ text }) => note(text, 'full-name')),
    ...trendOf(answer),
    facts(answer.rows.filter((row) => !isFullName(row)).map(({ title, text }) => [title, text])),
  ];
}

export function startDetails() {
  const side = byId('details');
  watchWhileShown(make('div'), ['cursor', 'steps'], () => loadInto(side, describe), 15);
}
