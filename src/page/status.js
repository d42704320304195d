// The line at the foot of the page.
import { byId, messageOf } from './dom.js';
import { isServed } from './source.js';

const HINT = [
  'wheel: zoom',
  'drag: pan',
  ...(isServed
    ? ['{ } step', 'x against typical', 'w why idle', 'b flame', 'L critical path', 'A what if']
    : ['Tab next event', 'F search']),
  '? all keys',
].join(' · ');
let timer = 0;

/** An error stays until something else is said. @param {string} [text] @param {string} [className] */
export function say(text = HINT, className = '') {
  Object.assign(byId('status'), { textContent: text, className: className || (text === HINT ? '' : 'said') });
  clearTimeout(timer);
  if (text !== HINT && !['error', 'lasting'].includes(className)) timer = setTimeout(say, 12000);
}

/** @param {unknown} error */
export function complain(error) {
  say(messageOf(error), 'error');
}

/** The text always shows, as a browser may refuse the clipboard. @param {string} text @param {string} [words] */
export async function copy(text, words = text) {
  try {
    await navigator.clipboard.writeText(text);
    say(`copied: ${words}`);
  } catch {
    say(`to copy: ${text}`);
  }
}
