// Elements. Strings only ever become text nodes, so nothing from a profile can be markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} [properties]
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

/** @param {Element} element @param {...Child} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} text @param {() => unknown} action */
export function button(text, action) {
  return make('button', { type: 'button', onclick: action }, text);
}

/** @param {string} verb @param {() => unknown} action @param {...Child} fields */
export function form(verb, action, ...fields) {
  const element = make('form', {}, ...fields, make('button', { className: 'main' }, verb));
  element.onsubmit = (event) => {
    event.preventDefault();
    action();
  };
  return element;
}

/** @param {string} name @param {string} placeholder */
export function textField(name, placeholder) {
  return make('input', { name, placeholder, ariaLabel: placeholder, className: 'wide', autocomplete: 'off' });
}

/** Leaves out the pairs that have no value. @param {Child[][]} pairs */
export function facts(pairs) {
  return make('dl', {}, ...pairs.flatMap(([title, value]) =>
    value ? [make('dt', {}, title), make('dd', {}, value)] : []));
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @type {WeakMap<Element, object>} */
const newest = new WeakMap();

/**
 * Fills an element with what `load` makes, or with its error. Only the latest load shows.
 * @param {HTMLElement} element @param {() => Promise<Child[]>} load
 */
export async function loadInto(element, load) {
  const turn = {};
  newest.set(element, turn);
  const slow = setTimeout(() => {
    if (newest.get(element) === turn) fill(element, make('p', { className: 'faint' }, 'Working…'));
  }, 400);
  const children = await load().catch((error) => [make('p', { className: 'error prose' }, messageOf(error))]);
  clearTimeout(slow);
  if (newest.get(element) === turn) fill(element, ...children);
}
