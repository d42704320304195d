// The session's bookmarks, which the terminal shares.
import { button, empty, form, remembered, textField } from './controls.js';
import { fill, make, makeCurrent, note } from './dom.js';
import { readable } from './format.js';
import { remember } from './memory.js';
import { move, sinceBeginning, standOn } from './place.js';
import { call, callForAll, isServed } from './source.js';
import { copy, say } from './status.js';
import { change, openPanel, view, watch } from './view.js';

/** The tab for each pane that a bookmark can have open. */
const TABS = new Map([
  ['contrast', 'contrast'],
  ['flame', 'flame'],
  ['ncu', 'kernels'],
]);

export async function loadBookmarks() {
  change('bookmarks', (await callForAll('bookmark_list')).rows, 'bookmarks');
}

/** @param {string} bookmark */
async function open(bookmark) {
  const { pane, lights_path: lightsPath } = await move(() => ({ bookmark }));
  change('lightsPath', Boolean(lightsPath), 'path');
  if (TABS.has(pane)) openPanel(TABS.get(pane) ?? '');
}

/** Says what the command says it did. @param {string} name @param {Row} args */
async function edit(name, args) {
  const { notes } = await call(name, args);
  await loadBookmarks();
  say(notes.join(' · ').replace('bookmark undo brings', 'u brings'));
}

export function undoBookmark() {
  return edit('bookmark_undo', {});
}

/** @param {Row} bookmark */
function card({ name, note: saved, author, start_ns: start, duration_ns: length }) {
  const where = [readable(start, 'time'), length && readable(length, 'duration'), author].filter(Boolean);
  const key = `bookmark.${name}.text`;
  const text = remembered(
    key,
    make(
      'textarea',
      { name: 'text', className: 'wide', placeholder: 'A note', rows: (saved ?? '').split('\n').length },
      saved,
    ),
  );
  text.onkeydown = (event) => {
    if (event.key !== 'Enter' || event.shiftKey) return;
    event.preventDefault();
    text.form?.requestSubmit();
  };
  async function annotate() {
    await call('bookmark_note', { name, text: text.value });
    remember(key, null);
    await loadBookmarks();
    say('The note is saved.');
  }
  const copyCommand = async () => copy((await call('page_act', { bookmark: name, action: ['copy'] })).copied);
  return make(
    'div',
    {
      className: 'card goes',
      onclick: (/** @type {Event} */ event) => makeCurrent(/** @type {HTMLElement} */ (event.currentTarget)),
    },
    make(
      'div',
      { className: 'row' },
      make('span', { className: 'cost' }, '◆'),
      make('h3', {}, name),
      make('span', { className: 'faint' }, where.join(' · ')),
      button('Open', () => open(name)),
      isServed && button('Copy command', copyCommand),
      isServed && button('Remove', () => edit('bookmark_remove', { name })),
    ),
    isServed ? form('Save note', annotate, text) : note(saved, 'prose'),
  );
}

/** @param {HTMLElement} root */
export function bookmarksPanel(root) {
  const name = textField('bookmarks.name', 'A name, or nothing for the usual one');
  const text = textField('bookmarks.note', 'What to see here');
  const list = make('div');
  async function add() {
    const { notes, bookmark } = await call('page_act', { ...sinceBeginning(), save: name.value, note: text.value });
    empty(name, text);
    standOn(bookmark);
    await loadBookmarks();
    say(notes.join(' '));
  }
  const refresh = () => fill(list, ...view.bookmarks.map(card), !view.bookmarks.length && note('No bookmarks.'));
  fill(root, isServed && form('Bookmark this view', add, name, text), list);
  watch(['bookmarks'], refresh);
  refresh();
}
