// Keeps the view in the address, so that a link restores it.
import { token } from './served.js';
import { announce, openPanel, point, setFilter, show, view, watch } from './view.js';

export function currentLink() {
  const parts = {
    token,
    start: Math.round(view.window.start),
    end: Math.round(view.window.end),
    cursor: view.cursor === null ? '' : Math.round(view.cursor),
    row: view.row || '',
    event: view.selected ? `${view.selected.file}.${view.selected.id}` : '',
    filter: view.filter,
    regex: view.regex ? 1 : '',
    folds: [...view.toggled].join('.'),
    panel: view.panel,
  };
  const given = Object.entries(parts).filter(([, value]) => value !== '');
  return `${location.href.split('#')[0]}#${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}`;
}

function restore() {
  const parts = new URLSearchParams(location.hash.slice(1));
  /** @param {string} key */
  const numbers = (key) => (parts.get(key) ?? '').split('.').filter((text) => /^-?\d{1,18}$/.test(text)).map(Number);
  const [[start], [end], [file, id]] = ['start', 'end', 'event'].map(numbers);
  view.toggled = new Set(numbers('folds'));
  view.row = numbers('row')[0] ?? 0;
  announce('folds');
  setFilter(parts.get('filter') ?? '', parts.has('regex'));
  show(start < end ? { start, end } : view.bounds);
  point(numbers('cursor')[0] ?? null, id === undefined ? null : { file, id });
  openPanel(parts.get('panel') ?? 'tree');
}

export function startLink() {
  let timer = 0;
  addEventListener('hashchange', () => {
    if ((new URLSearchParams(location.hash.slice(1)).get('token') ?? '') === token) restore();
    else location.reload();
  });
  // Browsers refuse to rewrite the address as often as a drag would.
  watch(['window', 'cursor', 'filter', 'folds', 'panel'], () => {
    clearTimeout(timer);
    timer = setTimeout(() => history.replaceState(null, '', currentLink()), 200);
  });
  restore();
}
