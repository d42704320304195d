// Going somewhere. The program takes each such action as its terminal does, and the page shows the result.
import { call, spanArgument, spanOf, timeArgument } from './source.js';
import { complain, say } from './status.js';
import { announce, change, point, show, view } from './view.js';

/** What these do depends on those before them, so a run of them is taken again from where it began. */
const IN_SERIES = [
  'slowest',
  'next-gap',
  'follow-link',
  'previous-iteration',
  'next-iteration',
  'previous-bookmark',
  'next-bookmark',
  'copy',
];
const LONGEST_SERIES = 30;
const MOST_JUMPS = 100;

/** The last call, and the place that it led to. */
let last = { args: /** @type {Row} */ ({}), reached: '' };
/** @type {Row[]} */
const jumps = [];
/** Each move starts where the one before has ended. @type {Promise<unknown>} */
let moving = Promise.resolve();

/** The cursor, as the arguments of `page act`. */
export function cursorArguments() {
  const { scope, cursor, row, selected } = view;
  return {
    ...scope,
    row,
    cursor: timeArgument(cursor ?? view.window.start),
    ...(selected && { file: selected.file, id: selected.id }),
  };
}

export function here() {
  return {
    ...cursorArguments(),
    window: spanArgument(view.window),
    ...(view.range && { range: spanArgument(view.range) }),
  };
}

/** Where a series goes on from: its beginning, unless the view has moved since. @returns {Row} */
export function sinceBeginning() {
  return last.reached === JSON.stringify(here()) && (last.args.action?.length ?? 0) < LONGEST_SERIES
    ? last.args
    : here();
}

/** Until the view moves, keys act as if that bookmark had just been opened. @param {string} bookmark */
export function standOn(bookmark) {
  last = { args: { bookmark }, reached: JSON.stringify(here()) };
  view.bookmark = bookmark;
}

/** @param {Answer} answer */
function adopt(answer) {
  view.matches = answer.matches;
  view.row = answer.row;
  view.bookmark = answer.bookmark ?? view.bookmark;
  view.range = spanOf(answer.range);
  change('scope', JSON.parse(answer.scope), 'scope');
  show(spanOf(answer.window) ?? view.window);
  point(
    answer.cursor_ns,
    answer.event === null ? null : { file: answer.file, id: answer.event, span: spanOf(answer.selection) ?? undefined },
  );
  change('step', answer.step, 'step');
  announce('reveal');
}

/**
 * @param {() => Row} argumentsOf those of `page act`, asked for once it is this move's turn
 * @param {{isJump?: boolean, amend?: (answer: Answer) => unknown}} [options]
 * @returns {Promise<Answer>}
 */
export function move(argumentsOf, { isJump = true, amend } = {}) {
  const moved = moving.then(async () => {
    const args = argumentsOf();
    const answer = await call('page_act', args);
    if (isJump && view.cursor !== null && jumps.push(here()) > MOST_JUMPS) jumps.shift();
    amend?.(answer);
    adopt(answer);
    last = { args: amend ? here() : args, reached: JSON.stringify(here()) };
    say([...answer.warnings, ...answer.notes].join(' · ') || undefined, answer.warnings.length ? 'warning' : '');
    return answer;
  });
  moving = moved.catch(() => {});
  return moved;
}

/** @param {string} action one of the terminal's */
export function take(action) {
  return move(
    () => {
      const from = IN_SERIES.includes(action) ? sinceBeginning() : /** @type {Row} */ (here());
      return { ...from, action: [...(from.action ?? []), action] };
    },
    { isJump: !action.endsWith('-event') },
  );
}

/** To what a row of an answer stands for. @param {Row} place @param {Row} [more] */
export function visit(place, more = {}) {
  const span = { start: place.start_ns, end: place.end_ns };
  return move(() => ({
    ...here(),
    file: place.file,
    id: place.event,
    'on-gpu': place.gpu,
    ...more,
    visit: [span.start, span.end].map(timeArgument),
  })).catch(complain);
}

/** @param {string} iteration */
export function visitStep(iteration) {
  return move(() => ({ ...view.scope, iteration })).catch(complain);
}

/** The old scope stays if the new one is wrong. A new filter leads to a match. @param {Row} scope */
export function setScope(scope) {
  return move(() => {
    const place = Object.fromEntries(Object.entries(here()).filter(([key]) => !(key in view.scope)));
    return {
      ...place,
      ...scope,
      ...(scope.filter && scope.filter !== view.scope.filter && { action: ['next-match'] }),
    };
  });
}

export function jumpBack() {
  const before = jumps.pop();
  return before ? move(() => before, { isJump: false }) : say('There is no jump to go back from.');
}
