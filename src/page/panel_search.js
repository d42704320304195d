// Events by name.
import { checkbox, form, textField } from './controls.js';
import { caption, withScope } from './cover.js';
import { fill, make } from './dom.js';
import { readable } from './format.js';
import { loadInto } from './loading.js';
import { recall, remember } from './memory.js';
import { here, move, take } from './place.js';
import { call, isServed } from './source.js';
import { answerOf } from './table.js';
import { view, watchWhileShown } from './view.js';

/** @returns {Row | null} the last search's `pattern` and `regex` */
function searched() {
  return recall('search.last', null);
}

/** From the cursor, through the filter's matches; or without a filter, the last search's. @param {string} action */
export function stepMatch(action) {
  const search = searched();
  if (view.matches !== null || !search) return take(action);
  const amend = (/** @type {Answer} */ answer) =>
    Object.assign(answer, { scope: JSON.stringify(view.scope), matches: null });
  return move(() => ({ ...here(), filter: search.pattern, regex: search.regex, action: [action] }), { amend });
}

/** @param {HTMLElement} root */
export function searchPanel(root) {
  const pattern = textField('search.pattern', 'Part of a name');
  const regex = checkbox('search.regex');
  const results = make('div');
  function load() {
    const search = searched();
    if (!search) return;
    loadInto(results, async (job) => {
      const { args, words } = withScope(
        { args: {}, words: isServed ? 'the whole run' : 'what was exported' },
        { gpu: true, rank: true, nvtx: true, 'min-duration': true },
      );
      const again = (/** @type {Row} */ more) => call('search', { ...args, ...search, ...more }, job);
      const answer = await again({ limit: 200 });
      return [caption(words, `${readable(answer.matches, 'count')} found in`), ...answerOf(answer, { again })];
    });
  }
  function submit() {
    remember('search.last', { pattern: pattern.value, regex: regex.checked });
    load();
  }
  fill(root, form('Search', submit, pattern, isServed && make('label', {}, regex, '--regex')), results);
  watchWhileShown(root, ['scope'], load);
  load();
}
