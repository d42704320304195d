// Elements. Strings only ever become text nodes, so nothing from a profile can be markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} [properties] `style` is an object
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, { style, ...properties } = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  Object.assign(element.style, style);
  element.append(...children.flatMap((child) => (child ? [child] : [])));
  return element;
}

/** A field that is being typed in keeps the focus, if its successor has the same key.
 * @param {Element} element @param {...Child} children */
export function fill(element, ...children) {
  const typed = document.activeElement;
  const caret =
    (typed instanceof HTMLInputElement || typed instanceof HTMLTextAreaElement) &&
    element.contains(typed) &&
    typed.selectionStart;
  element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
  if (typeof caret !== 'number') return;
  const next = [...element.querySelectorAll('input'), ...element.querySelectorAll('textarea')].find(
    (field) => field.dataset.key === /** @type {HTMLElement} */ (typed).dataset.key,
  );
  next?.focus();
  next?.setSelectionRange(caret, caret);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Leaves out the pairs that have no value. @param {Child[][]} pairs */
export function facts(pairs) {
  return make(
    'dl',
    {},
    ...pairs.flatMap(([title, value]) => {
      const className = typeof value === 'string' && (value.length > 40 || !title) ? 'long' : '';
      return value ? [make('dt', { className }, title), make('dd', { className }, value)] : [];
    }),
  );
}

/** @param {Child} text @param {string} [className] */
export function note(text, className = 'note') {
  return text ? make('p', { className }, text) : null;
}

/** @param {number} share */
export function percent(share) {
  return `${share * 100}%`;
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** Among its siblings. @param {HTMLElement} item */
export function makeCurrent(item) {
  for (const other of item.parentElement?.children ?? []) other.classList.toggle('current', other === item);
}
