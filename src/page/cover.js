// What an answer covers. It follows the view and says so, but stays put when one of its own rows moves the view.
import { button, choice } from './controls.js';
import { make } from './dom.js';
import { duration, moment } from './format.js';
import { recall, remember } from './memory.js';
import { spanArgument } from './source.js';
import { view, watchWhileShown } from './view.js';

const TITLES = new Map([
  ['run', 'the whole run'],
  ['step', 'this step'],
  ['window', 'the window'],
  ['range', 'the marked range'],
]);

/** @param {Span} span @returns {Cover} */
function coverOfSpan(span) {
  const length = span.end - span.start;
  return {
    args: { trim: spanArgument(span) },
    words: `${moment(span.start, length / 100)} to ${moment(span.end, length / 100)} (${duration(length)})`,
  };
}

/** @param {string} kind @returns {Cover} */
export function coverOf(kind) {
  if (kind === 'step' && view.step) return { args: { iteration: view.step }, words: `step ${view.step}` };
  if (kind === 'window') return coverOfSpan(view.window);
  if (kind === 'range' && view.range) return coverOfSpan(view.range);
  const lack = { step: ', as the cursor is in no step', range: ', as [ and ] have marked no range' }[kind];
  return { args: {}, words: `the whole run${lack ?? ''}` };
}

/**
 * With as much of the scope as a command takes.
 * @param {Cover} cover @param {Row} [properties] of its schema @returns {Cover}
 */
export function withScope({ args, words }, properties) {
  const entries = Object.entries(view.scope);
  const taken = entries.filter(([key]) => !properties || key in properties);
  const flags = taken.map(([key, value]) => (value === true ? `--${key}` : `--${key} ${value}`)).join(' ');
  const time = Object.fromEntries(Object.entries(args).filter(([key]) => !properties || key in properties));
  return {
    args: { ...time, ...Object.fromEntries(taken) },
    words: [
      Object.keys(time).length < Object.keys(args).length ? 'the whole run' : words,
      flags && `with ${flags}`,
      taken.length < entries.length && 'whatever else the filter says',
    ]
      .filter(Boolean)
      .join(', '),
  };
}

/**
 * @param {HTMLElement} root @param {string} key @param {string[]} kinds the first is the usual one
 * @param {() => unknown} refresh called when the time, the scope or the steps have changed
 */
export function coverControl(root, key, kinds, refresh) {
  const kind = choice(
    `${key}.covers`,
    kinds.map((each) => [each, TITLES.get(each) ?? each]),
  );
  const held = recall(`${key}.held`, /** @type {Cover | null} */ (null));
  const follow = Object.assign(button('Follow the view', update), {
    hidden: JSON.stringify(held ?? coverOf(kind.value)) === JSON.stringify(coverOf(kind.value)),
  });
  const control = {
    element: make('span', { className: 'buttons' }, kind, follow),
    cover: held ?? coverOf(kind.value),
    isHeld: Boolean(held),
    hold() {
      remember(`${key}.held`, control.cover);
      control.isHeld = true;
    },
  };
  function update() {
    Object.assign(control, { cover: coverOf(kind.value), isHeld: false });
    follow.hidden = true;
    remember(`${key}.held`, null);
    refresh();
  }
  kind.onchange = (event) => (event.stopPropagation(), update());
  watchWhileShown(
    root,
    ['window', 'step', 'cursor'],
    () => {
      const hasMoved = JSON.stringify(coverOf(kind.value)) !== JSON.stringify(control.cover);
      follow.hidden = !hasMoved || !control.isHeld;
      if (hasMoved && !control.isHeld) update();
    },
    200,
  );
  watchWhileShown(root, ['scope', 'steps'], refresh);
  return control;
}

/** @param {string} words @param {string} [subject] */
export function caption(words, subject = 'Covers') {
  return make('p', { className: 'covers' }, `${[subject, words].filter(Boolean).join(' ')}.`);
}
