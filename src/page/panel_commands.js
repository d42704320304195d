// A family of commands, such as the reports, each with a form made from its schema.
import { fill, form, make } from './dom.js';
import { send } from './served.js';
import { spanArgument } from './source.js';
import { complain } from './status.js';
import { showAnswer } from './table.js';
import { filterArguments, view } from './view.js';

/** What the page sets by other means, or has no use for. */
const LEFT_OUT = ['limit', 'offset', 'paths', 'rank', 'trim', 'nvtx', 'filter', 'regex', 'min-duration', 'bookmark',
  'named-filter', 'marker', 'keep-marker', 'session', 'no-cache', 'partial', 'threads'];

/** @param {string} name @param {Row} schema */
function fieldFor(name, schema) {
  const field = schema.enum
    ? make('select', { name }, ...['', ...schema.enum].map((choice) => make('option', {}, choice)))
    : make('input', { name, type: schema.type === 'boolean' ? 'checkbox' : 'text', autocomplete: 'off' });
  function value() {
    if (schema.type === 'boolean') return /** @type {HTMLInputElement} */ (field).checked || '';
    return schema.type === 'integer' && /^\d+$/.test(field.value) ? Number(field.value) : field.value;
  }
  return { name, value, label: make('label', { title: schema.description ?? '' }, name, field) };
}

/** @param {HTMLElement} root @param {string} prefix */
async function mount(root, prefix) {
  /** @type {Row[]} */
  const commands = (await send('commands')).commands
    .filter((/** @type {Row} */ command) => command.name.startsWith(prefix) && !command.writes);
  const choice = make('select', { name: 'command', ariaLabel: 'Page', onchange: choose },
    ...commands.map(({ name }) => make('option', { value: name }, name.slice(prefix.length))));
  const inView = make('input', { type: 'checkbox', name: 'in-view' });
  const [options, summary, result] = [make('div'), make('h2'), make('div')];
  function choose() {
    const command = commands[choice.selectedIndex];
    const { properties } = command.schema;
    const fields = Object.keys(properties).filter((name) => !LEFT_OUT.includes(name))
      .map((name) => fieldFor(name, properties[name]));
    const run = () => showAnswer(result, command.name, {
      ...Object.fromEntries(fields.map(({ name, value }) => [name, value()]).filter(([, value]) => value !== '')),
      ...(properties.trim && filterArguments()),
      ...(properties.trim && inView.checked && { trim: spanArgument(view.window) }),
    });
    const controls = form('Run', run, choice, ...fields.map(({ label }) => label),
      properties.trim && make('label', {}, inView, 'only the time in view'));
    controls.onchange = (event) => event.target !== choice && run();
    summary.textContent = command.summary;
    fill(options, controls);
    run();
  }
  fill(root, options, summary, result);
  choose();
}

/** @param {string} prefix @returns {(root: HTMLElement) => unknown} */
export function commandsPanel(prefix) {
  return (root) => mount(root, prefix).catch(complain);
}
