// Buttons, forms and fields. None acts twice at once, forgets its value, or keeps the timeline's keys.
import { make } from './dom.js';
import { recall, remember } from './memory.js';
import { complain, say } from './status.js';

/** @param {HTMLButtonElement} element @param {() => unknown} action */
async function once(element, action) {
  if (element.ariaBusy) return;
  element.ariaBusy = 'true';
  try {
    await action();
  } catch (error) {
    complain(error);
  }
  element.ariaBusy = null;
}

/** The second half of a double click may fall on a button that has just moved there, so it never counts.
 * @param {string} text @param {() => unknown} action @param {string} [title] */
export function button(text, action, title = '') {
  const element = make('button', { type: 'button', title }, text);
  element.onclick = (event) => event.detail < 2 && once(element, action);
  return element;
}

/** @param {string} verb @param {() => unknown} action @param {...Child} fields */
export function form(verb, action, ...fields) {
  const submit = make('button', { className: 'main' }, verb);
  const element = make('form', {}, ...fields, submit);
  submit.onclick = (event) => event.detail < 2;
  element.onsubmit = (event) => {
    event.preventDefault();
    giveBackKeys();
    say();
    once(submit, action);
  };
  return element;
}

/** @template {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Field
 * @param {string} key @param {Field} field @returns {Field} */
export function remembered(key, field) {
  const property = field.type === 'checkbox' ? 'checked' : 'value';
  const kept = recall(key, null);
  const isLost = field instanceof HTMLSelectElement && ![...field.options].some(({ value }) => value === kept);
  if (kept !== null && !isLost) Reflect.set(field, property, kept);
  field.dataset.key = key;
  for (const kind of ['input', 'change'])
    field.addEventListener(kind, () => remember(key, Reflect.get(field, property)));
  return field;
}

/** Once its text has been used. @param {...HTMLInputElement} fields */
export function empty(...fields) {
  for (const field of fields) {
    field.value = '';
    remember(field.dataset.key ?? '', null);
  }
}

/** @param {string} key ends with the field's name @param {string} placeholder @param {Row} [more] */
export function textField(key, placeholder, more = {}) {
  const name = key.split('.').at(-1);
  return remembered(
    key,
    make('input', { name, placeholder, ariaLabel: placeholder, className: 'wide', autocomplete: 'off', ...more }),
  );
}

/** @param {string} key @param {string[][]} options each a value and its words */
export function choice(key, options) {
  const name = key.split('.').at(-1);
  return remembered(
    key,
    make(
      'select',
      { name, ariaLabel: name },
      ...options.map(([value, words = value]) => make('option', { value }, words)),
    ),
  );
}

/** @param {string} key */
export function checkbox(key) {
  return remembered(key, make('input', { type: 'checkbox', name: key.split('.').at(-1) }));
}

export function giveBackKeys() {
  /** @type {HTMLElement | null} */ (document.activeElement)?.blur();
}

/** Whoever goes from control to control by keyboard keeps the focus. */
export function startControls() {
  let usesPointer = false;
  addEventListener('pointerdown', () => (usesPointer = true), true);
  addEventListener('keydown', () => (usesPointer = false), true);
  addEventListener('change', ({ target }) => usesPointer && target instanceof HTMLSelectElement && target.blur());
  addEventListener('click', () => {
    if (usesPointer && !document.activeElement?.matches('select, textarea, input:not([type=checkbox])')) giveBackKeys();
  });
}
