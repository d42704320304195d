// The session's bookmarks, which the terminal shares.
import { button, fill, form, make, textField } from './dom.js';
import { readable } from './format.js';
import { call, callForAll, isServed, spanArgument, timeArgument } from './source.js';
import { complain, say } from './status.js';
import { announce, centre, filterArguments, focusTime, point, setFilter, show, view, watch } from './view.js';

export async function loadBookmarks() {
  view.bookmarks = (await callForAll('bookmark_list')).rows;
  announce('bookmarks');
}

/** @param {Row} bookmark */
async function open({ name, note, author, start_ns: start, end_ns: end }) {
  /** @type {Row} */
  const saved = isServed ? await call('lanes', { bookmark: name, limit: 1 }) : {};
  setFilter(saved.filter ?? '', saved.regex);
  if (saved.scope_end_ns > saved.scope_start_ns) show({ start: saved.scope_start_ns, end: saved.scope_end_ns });
  else if (end > start) show({ start, end });
  else centre(start);
  point(start);
  say(`◆ ${name} (${author ?? 'unknown'})${note ? `: ${note}` : ''}`);
}

/** @param {1 | -1} direction */
export async function stepBookmark(direction) {
  const from = view.cursor ?? -direction * Infinity;
  const ahead = view.bookmarks.filter((bookmark) => (bookmark.start_ns - from) * direction > 0);
  const next = ahead.at(direction > 0 ? 0 : -1);
  if (next) await open(next);
  else say('There is no further bookmark.');
}

/** @param {string} name @param {Row} args */
async function change(name, args) {
  await call(name, args);
  await loadBookmarks();
}

/** @param {Row} bookmark */
function card(bookmark) {
  const { name, note, author, start_ns: start, duration_ns: length } = bookmark;
  const where = [readable(start, 'time'), length && readable(length, 'duration'), author].filter(Boolean);
  return make('div', { className: 'card' },
    make('div', { className: 'row' }, make('span', { className: 'cost' }, '◆'), make('h3', {}, name),
      make('span', { className: 'faint' }, where.join(' · ')),
      button('Open', () => open(bookmark).catch(complain)),
      isServed && button('Remove', () => change('bookmark_remove', { name })
        .then(() => say('Removed; u brings it back.'), complain))),
    note && make('p', { className: 'prose' }, note));
}

export function undoBookmark() {
  return change('bookmark_undo', {});
}

/** @param {HTMLElement} root */
export function bookmarksPanel(root) {
  const name = Object.assign(textField('name', 'Name'), { required: true });
  const note = textField('note', 'What to see here');
  const list = make('div');
  async function add() {
    const at = view.cursor === focusTime() && { at: timeArgument(focusTime()) };
    const trim = spanArgument(view.window);
    await change('bookmark_add', { name: name.value, note: note.value, trim, ...at, ...filterArguments() });
    say(`Saved ${name.value}.`);
    name.value = note.value = '';
    /** @type {HTMLElement | null} */ (document.activeElement)?.blur();
  }
  function refresh() {
    fill(list, ...view.bookmarks.map(card), !view.bookmarks.length && make('p', { className: 'note' }, 'No bookmarks.'));
  }
  fill(root, isServed && form('Bookmark this view', () => add().catch(complain), name, note), list);
  watch(['bookmarks'], refresh);
  refresh();
}
