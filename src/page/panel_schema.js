// The export's tables, and a query on them.
import { button, form, remembered } from './controls.js';
import { fill, make } from './dom.js';
import { readable } from './format.js';
import { loadInto } from './loading.js';
import { remember } from './memory.js';
import { callForAll } from './source.js';
import { fetchAnswer } from './table.js';

/** @param {HTMLElement} root */
export function schemaPanel(root) {
  const query = remembered(
    'schema.query',
    make('textarea', { name: 'query', rows: 3, placeholder: 'SELECT …', ariaLabel: 'Query', spellcheck: false }),
  );
  const examples = make('select', { ariaLabel: 'Examples' }, make('option', { value: '' }, 'Examples…'));
  const [tables, result] = [make('div'), make('div')];
  /** @param {string} text */
  function run(text) {
    query.value = text;
    remember('schema.query', text);
    loadInto(result, (job) => fetchAnswer('sql', { query: text }, job));
  }
  /** @param {Row} row */
  function describe({ table, rows, description, columns, references }) {
    return make(
      'details',
      {},
      make('summary', {}, table, make('span', { className: 'faint' }, ` ${readable(rows, 'count')}`)),
      make('p', {}, description),
      make('p', {}, make('code', {}, columns)),
      make('p', { className: 'faint' }, references),
      make(
        'p',
        {},
        button('First rows', () => run(`SELECT * FROM "${table.replaceAll('"', '""')}" LIMIT 100`)),
      ),
    );
  }
  examples.onchange = () => examples.value && run(examples.value);
  query.onkeydown = (event) => {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) run(query.value);
  };
  fill(
    root,
    make(
      'div',
      { className: 'columns narrow' },
      tables,
      make(
        'div',
        {},
        form('Run', () => run(query.value), query, examples),
        result,
      ),
    ),
  );
  loadInto(tables, async () => {
    for (const example of (await callForAll('schema', { show: 'examples' })).rows)
      examples.append(make('option', { value: example.query }, example.title));
    return (await callForAll('schema')).rows.map(describe);
  });
}
