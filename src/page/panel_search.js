// Events by name.
import { fill, form, make, textField } from './dom.js';
import { say } from './status.js';
import { showAnswer } from './table.js';
import { setFilter, view, watch } from './view.js';

const pattern = textField('pattern', 'Part of a name');
const results = make('div');
/** @type {string | null} */
let searched = null;

/** @param {string} text @param {boolean} [regex] */
function search(text, regex = false) {
  searched = pattern.value = text;
  return showAnswer(results, 'search', { pattern: text, ...(regex && { regex }) });
}

/** Through the matches of the last search, or else of the filter. @param {1 | -1} direction */
export async function stepMatch(direction) {
  if (searched === null && view.filter) await search(view.filter, view.regex);
  const lines = [...results.querySelectorAll('tr')].filter((line) => line.classList.contains('goes'));
  const next = lines[lines.findIndex((line) => line.classList.contains('current')) + direction];
  if (next) next.click();
  else say(searched === null ? 'F searches.' : 'No further match is listed.');
}

/** @param {HTMLElement} root */
export function searchPanel(root) {
  /** A filter could hide what is found. */
  function submit() {
    pattern.blur();
    setFilter('');
    search(pattern.value);
  }
  fill(root, form('Search', submit, pattern), results);
}

watch(['filter'], () => (searched = null));
