// The tree, fetched one level at a time.
import { fill, loadInto, make } from './dom.js';
import { readable } from './format.js';
import { call, isServed } from './source.js';
import { complain } from './status.js';
import { makeCurrent } from './table.js';
import { filterArguments, visit, watch } from './view.js';

const PAGE_ROWS = 200;
const FIGURES = [['count', 'count', 'count'], ['start_ns', 'start', 'time'], ['cpu_ns', 'CPU', 'duration'],
  ['gpu_ns', 'GPU', 'duration'], ['kernels', 'kernels', 'count']];

/** @param {number} depth @param {...Child} children */
function lineAt(depth, ...children) {
  const name = make('td', { className: 'text' }, ...children);
  const line = make('tr', { className: 'goes' }, name);
  name.style.paddingLeft = `${4 + depth * 16}px`;
  line.dataset.depth = String(depth);
  return line;
}

/** @param {Row} row */
async function goTo({ file, event: id }) {
  const event = await call('event', { file, id });
  visit({ start: event.start_ns, end: event.end_ns }, { file, id });
}

/** @param {Row} row @param {Row} args @param {number} depth */
function branch(row, args, depth) {
  const fold = make('span', { className: 'fold' }, row.opens ? '▸' : '');
  const line = lineAt(depth, fold, row.name);
  line.append(...FIGURES.map(([key, , type]) => make('td', {}, readable(row[key], type))));
  async function toggle() {
    if (!row.opens || line.ariaBusy) return;
    const opens = line.ariaExpanded !== 'true';
    line.ariaBusy = 'true';
    if (opens) {
      const children = { ...args, file: row.file, node: row.node, offset: 0 };
      line.after(...await level(children, depth + 1).catch((error) => (complain(error), [])));
    } else {
      while (Number(line.nextElementSibling?.getAttribute('data-depth')) > depth) line.nextElementSibling?.remove();
    }
    Object.assign(line, { ariaBusy: null, ariaExpanded: String(opens) });
    fold.textContent = opens ? '▾' : '▸';
  }
  line.onclick = (event) => {
    makeCurrent(line);
    if (event.target === fold || row.event === null) toggle();
    else goTo(row).catch(complain);
  };
  line.ondblclick = (event) => event.target !== fold && row.event !== null && toggle();
  return line;
}

/** @param {Row} args @param {number} depth @returns {Promise<HTMLElement[]>} */
async function level(args, depth) {
  const answer = await call('branches', { ...args, limit: PAGE_ROWS });
  const lines = answer.rows.map((row) => branch(row, args, depth));
  if (!answer.next_offset) return lines;
  const more = lineAt(depth, make('span', { className: 'faint' }, 'more…'));
  more.addEventListener('click', () => level({ ...args, offset: answer.next_offset }, depth)
    .then((rest) => more.replaceWith(...rest), complain), { once: true });
  return [...lines, more];
}

/** The terminal's keys for the tree, while it has the focus. @param {HTMLElement} table @param {KeyboardEvent} event */
function press(table, event) {
  const line = table.querySelector('.current') ?? table.querySelector('tbody tr');
  const isOpen = line?.ariaExpanded === 'true';
  const fold = line?.querySelector('.fold');
  const targets = new Map([
    ['ArrowDown j', line?.nextElementSibling], ['ArrowUp k', line?.previousElementSibling],
    ['ArrowRight l', isOpen ? null : fold], ['ArrowLeft h', isOpen ? fold : null], ['Space', fold], ['Enter', line]]);
  const keys = [...targets.keys()].find((each) => each.split(' ').includes(event.key === ' ' ? 'Space' : event.key));
  if (!keys) return;
  const target = /** @type {HTMLElement | null | undefined} */ (targets.get(keys));
  event.preventDefault();
  if (target?.tagName === 'TR' && target !== line) makeCurrent(target);
  else target?.click();
}

/** @param {HTMLElement} root */
export function treePanel(root) {
  const merge = make('input', { type: 'checkbox', name: 'merge', onchange: load });
  const content = make('div');
  function load() {
    loadInto(content, async () => {
      const lines = await level({ ...filterArguments(), ...(merge.checked && { merge: true }) }, 0);
      if (!lines.length) return [make('p', { className: 'note' }, 'No ranges or GPU work in scope.')];
      const head = make('tr', {}, make('th', { className: 'text' }, 'name'),
        ...FIGURES.map(([, title]) => make('th', {}, title)));
      const table = make('table', { className: 'tree', tabIndex: 0 },
        make('thead', {}, head), make('tbody', {}, ...lines));
      table.onkeydown = (event) => press(table, event);
      /** @type {HTMLElement | null} */ (lines[0].querySelector('.fold'))?.click();
      return [table];
    });
  }
  fill(root, isServed && make('label', {}, merge, 'merge siblings of one name'), content);
  watch(['filter'], load);
  load();
}
