// The tree. It follows the cursor, and the cursor follows it. The program decides which rows show.
import { choice, giveBackKeys } from './controls.js';
import { caption, withScope } from './cover.js';
import { fill, make, note, percent } from './dom.js';
import { loadInto } from './loading.js';
import { cursorArguments, here, move } from './place.js';
import { call, isServed } from './source.js';
import { complain } from './status.js';
import { view, watchWhileShown } from './view.js';

const FORMS = [
  ['step', 'this step, merged by name'],
  ['run', 'the whole run, merged by name'],
  ['order', 'in order of time'],
];

function cursorKey() {
  return JSON.stringify([view.cursor, view.row, view.scope]);
}

/** @param {Row} row */
function meter({ weight, idle }) {
  return make(
    'td',
    { className: 'meters' },
    typeof weight === 'number' &&
      make(
        'div',
        { className: 'meter', title: 'GPU work, and in grey the idle GPU' },
        make('i', { style: { width: percent(weight - idle) } }),
        make('i', { className: 'idle', style: { width: percent(idle) } }),
      ),
  );
}

/** @param {HTMLElement} root */
export function treePanel(root) {
  const form = choice('tree.form', isServed ? FORMS : FORMS.slice(-1));
  const words = make('span');
  const content = make('div', { tabIndex: -1, className: 'takes-keys' });
  /** The rows that the user has opened or closed, in each tree. @type {Map<string, Map<string, boolean>>} */
  const allFolds = new Map();
  /** What shows: its rows, its folds, the cursor that it was made for, and the row that is held there. */
  let shown = { rows: /** @type {Row[]} */ ([]), folds: new Map(), cursor: {}, key: '' };
  let held = { node: '', cursor: '' };

  /** @param {Map<string, boolean>} folds */
  const foldArguments = (folds) =>
    Object.fromEntries(
      [
        ['open', true],
        ['closed', false],
      ].map(([key, state]) => [key, [...folds.keys()].filter((node) => folds.get(node) === state)]),
    );

  /** @param {Row} row @param {boolean} [opens] */
  function stand(row, opens) {
    if (opens !== undefined) shown.folds.set(row.node, opens);
    held = { node: row.node, cursor: cursorKey() };
    load();
  }

  /** @param {Row | undefined} row */
  async function lead(row) {
    if (!row) return;
    await move(() => ({ ...here(), id: null, ...shown.cursor, tree: form.value, node: row.node, lead: true })).catch(
      complain,
    );
    held = { node: row.node, cursor: cursorKey() };
  }

  /** @param {Row} row @param {number} index @param {Row[]} columns */
  function lineOf(row, index, [, ...columns]) {
    const fold = make('span', { className: 'fold' }, row.open === null ? '' : row.open ? '▾' : '▸');
    const cells = columns.map(({ title, cells: { [index]: text } }) =>
      make('td', { className: title === 'vs typical' && row.excess_ns > 0 ? 'cost' : '' }, text),
    );
    return make(
      'tr',
      {
        className: row.current ? 'goes current' : 'goes',
        onclick: (/** @type {MouseEvent} */ { target }) =>
          target === fold && row.open !== null ? stand(row, !row.open) : lead(row),
      },
      make(
        'td',
        { className: 'text', title: row.name, style: { paddingLeft: `${4 + row.depth * 14}px` } },
        fold,
        row.name,
      ),
      meter(row),
      ...cells,
    );
  }

  /** @param {string} text @param {Row} row */
  const edge = (text, row) =>
    make('tr', { className: 'goes', onclick: () => stand(row) }, make('td', { className: 'text faint' }, text));

  /** @param {Job} job */
  async function describe(job) {
    const cursor = cursorArguments();
    const isHeld = held.cursor === cursorKey();
    /** @param {Map<string, boolean>} folds */
    const ask = (folds) =>
      call(
        'page_act',
        {
          ...cursor,
          show: 'tree',
          tree: form.value,
          ...foldArguments(folds),
          node: isHeld ? held.node : null,
          limit: 1000,
        },
        job,
      );
    let answer = await ask(shown.folds);
    // Nodes are numbered anew in each tree, and only the answer says which tree this is.
    const key = JSON.stringify([form.value, answer.tree_step, answer.scope]);
    const folds = allFolds.get(key) ?? new Map();
    if (key !== shown.key && shown.folds.size + folds.size) answer = await ask(folds);
    allFolds.set(key, folds);
    const { rows } = answer;
    const columns = answer.table.columns.filter((/** @type {Row} */ { cells }) =>
      cells.some((/** @type {string} */ text) => text !== '–'),
    );
    shown = { rows, folds, cursor, key };
    fill(
      words,
      caption(
        withScope({
          args: {},
          words: answer.tree_step ? `step ${answer.tree_step}` : isServed ? 'the whole run' : 'what was exported',
        }).words,
      ),
    );
    const titles = columns.map((/** @type {Row} */ { title, look }) => make('th', { className: look }, title));
    return [
      rows.length
        ? make(
            'table',
            { className: 'tree' },
            make('thead', {}, make('tr', {}, titles[0], make('th'), ...titles.slice(1))),
            make(
              'tbody',
              {},
              answer.has_earlier && edge('earlier rows…', rows[0]),
              ...rows.map((row, index) => lineOf(row, index, columns)),
              answer.has_later && edge('later rows…', rows[rows.length - 1]),
            ),
          )
        : note('No ranges or GPU work in scope.'),
    ];
  }

  async function load() {
    await loadInto(content, describe);
    content.querySelector('.current')?.scrollIntoView({ block: 'nearest' });
  }

  content.onkeydown = (event) => {
    const index = shown.rows.findIndex((row) => row.current);
    const row = shown.rows[index];
    /** @type {[string, () => unknown][]} */
    const actions = [
      ['ArrowDown j', () => lead(shown.rows[index + 1])],
      ['ArrowUp k', () => lead(shown.rows[index - 1])],
      ['ArrowRight l', () => stand(row, true)],
      ['ArrowLeft h', () => stand(row, false)],
      ['Space', () => stand(row, !row.open)],
      ['Enter', () => lead(row)],
      ['t', giveBackKeys],
    ];
    const action = actions.find(([keys]) => keys.split(' ').includes(event.key === ' ' ? 'Space' : event.key));
    if (!action || !row) return;
    event.preventDefault();
    action[1]();
  };
  form.onchange = () => {
    held.cursor = '';
    load();
  };
  fill(root, make('form', { className: 'bar' }, form, words), content);
  watchWhileShown(root, ['cursor', 'scope', 'steps'], load);
  load();
}
