// The line at the foot of the page.
import { byId, messageOf } from './dom.js';

const HINT = 'Wheel or pinch to zoom · drag to pan · click to select · ? for keys';
let timer = 0;

/** @param {string} [text] @param {string} [className] */
export function say(text = HINT, className = '') {
  Object.assign(byId('status'), { textContent: text, className });
  clearTimeout(timer);
  if (text !== HINT && !className) timer = setTimeout(say, 8000);
}

/** @param {unknown} error */
export function complain(error) {
  say(messageOf(error), 'error');
}
