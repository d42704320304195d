// The keys of the tab that a key has opened, as in the terminal's lists.
import { byId } from './dom.js';
import { say } from './status.js';
import { view } from './view.js';

/** @param {string} selector */
function inPanel(selector) {
  return /** @type {HTMLElement[]} */ ([...byId(`panel-${view.panel}`).querySelectorAll(selector)]);
}

/** Chooses the next row or card, or with 0 the current one again. False where the tab has none.
 * @param {number} direction */
export function stepItem(direction) {
  const items = inPanel('tr.goes, .card.goes').filter((item) => item.offsetParent);
  const index = items.findIndex((item) => item.classList.contains('current'));
  const item = items[index < 0 ? 0 : index + direction];
  (direction ? item : (item?.querySelector('button') ?? item))?.click();
  item?.scrollIntoView({ block: 'nearest' });
  return items.length > 0;
}

/** The next choice of one of the tab's lists. Its blank stands for the choice after that.
 * @param {string} names @param {number} [direction] */
export function cycle(names, direction = 1) {
  const [list] = inPanel(
    names
      .split(' ')
      .map((name) => `select[name=${name}]`)
      .join(),
  );
  if (!(list instanceof HTMLSelectElement)) return say('This tab has no such choice.');
  const first = list.options[0].value ? 0 : 1;
  const count = list.length - first;
  list.selectedIndex = first + ((Math.max(list.selectedIndex - first, 0) + direction + count) % count);
  return list.dispatchEvent(new Event('change', { bubbles: true }));
}

export function sortByNext() {
  const titles = inPanel('.sorts th');
  if (titles.length) titles[(titles.findIndex((title) => title.ariaSort) + 1) % titles.length].click();
  else cycle('of');
}
