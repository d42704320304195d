// One command of several, with a form that is made from its schema, and its answer.
import { checkbox, choice, form, textField } from './controls.js';
import { caption, coverControl, withScope } from './cover.js';
import { fill, make } from './dom.js';
import { loadInto } from './loading.js';
import { recall, remember } from './memory.js';
import { call, commands } from './source.js';
import { answerOf, fetchAnswer } from './table.js';
import { announce, openPanel, watch } from './view.js';

/** What the page sets by other means, or has no use for. */
const LEFT_OUT = [
  'limit',
  'offset',
  'gpu',
  'rank',
  'trim',
  'nvtx',
  'filter',
  'regex',
  'min-duration',
  'bookmark',
  'named-filter',
  'marker',
  'keep-marker',
];

/**
 * @typedef {object} FormOptions
 * @property {string} panel
 * @property {(command: Row) => boolean} takes
 * @property {string} [verb] for a command that runs only when asked to, and whose answer is kept
 * @property {(command: string, flag: string) => boolean} [shared] whether a flag keeps its value from one command to the next
 * @property {Row} [more] further properties for the schema
 * @property {(name: string) => ((row: Row) => unknown) | undefined} [chooser]
 */

/** Opens a panel with some of its fields filled in. @param {string} panel @param {Row} values by key */
export function preset(panel, values) {
  for (const [key, value] of Object.entries(values)) remember(`${panel}.${key}`, value);
  remember('preset', panel);
  announce('preset');
  openPanel(panel);
}

/** @param {string} key @param {string} name @param {Row} schema @param {boolean} required */
function fieldFor(key, name, schema, required) {
  const isFlag = schema.type === 'boolean';
  const field = isFlag
    ? checkbox(key)
    : schema.enum
      ? choice(key, [['', '–'], ...schema.enum.map((/** @type {string} */ each) => [each])])
      : textField(key, schema.placeholder ?? (required ? schema.description : ''), {
          required,
          className: required || schema.placeholder ? 'wide' : '',
        });
  function value() {
    if (isFlag) return /** @type {HTMLInputElement} */ (field).checked || '';
    return schema.type === 'array' && field.value ? field.value.split(';') : field.value.trim();
  }
  return {
    name,
    value,
    label: make('label', { title: schema.description, className: field.className }, schema.title ?? `--${name}`, field),
  };
}

/** @param {HTMLElement} root @param {FormOptions} options */
export async function commandForm(root, { panel, takes, verb, shared, more, chooser }) {
  const offered = (await commands()).filter(takes);
  const [controls, result] = [make('div'), make('div')];
  let run = () => {};
  const covers = coverControl(root, panel, ['run', 'step', 'window', 'range'], () => verb || run());
  function build() {
    const which = choice(
      `${panel}.command`,
      offered.map(({ name }) => [name, name.replace(/^[a-z]+_/, '')]),
    );
    const { name, summary, schema } = offered[which.selectedIndex];
    const properties = { ...more, ...schema.properties };
    const hasTime = 'trim' in properties || 'iteration' in properties;
    const fields = Object.keys(properties)
      .filter((flag) => !LEFT_OUT.includes(flag))
      .map((flag) =>
        fieldFor(
          `${panel}.${shared?.(name, flag) || offered.length < 2 ? '' : `${name}.`}${flag}`,
          flag,
          properties[flag],
          schema.required.includes(flag),
        ),
      );
    const options = { choose: chooser?.(name), beforeLeaving: covers.hold };
    run = () =>
      loadInto(result, async (job) => {
        const typed = Object.fromEntries(
          fields.map((field) => [field.name, field.value()]).filter(([, value]) => value !== ''),
        );
        const { args, words } = withScope(
          typed.iteration ? { args: {}, words: `--iteration ${typed.iteration}` } : covers.cover,
          properties,
        );
        const about = `${summary[0].toUpperCase()}${summary.slice(1)}${hasTime ? ', for' : ''}`;
        if (!verb)
          return [
            caption(hasTime ? words : '', about),
            ...(await fetchAnswer(name, { ...args, ...typed }, job, options)),
          ];
        const answer = await call(name, { ...args, ...typed, limit: 500 }, job);
        remember(`${panel}.answer`, { answer, words });
        announce('session');
        return [caption(words), ...answerOf(answer, options)];
      });
    const element = form(
      verb ?? 'Run',
      () => void run(),
      offered.length > 1 && which,
      ...fields.map(({ label }) => label),
      hasTime && covers.element,
    );
    element.onchange = (event) => (event.target === which ? build() : verb || run());
    fill(controls, element);
    const kept = recall(`${panel}.answer`, /** @type {Row | null} */ (null));
    if (!verb) run();
    else if (kept) fill(result, caption(kept.words), ...answerOf(kept.answer, options));
    else fill(result, caption('', `${summary[0].toUpperCase()}${summary.slice(1)}`));
  }
  fill(root, controls, result);
  watch(['preset'], () => recall('preset', '') === panel && build());
  build();
}
