// Questions, and commands as for a shell, with their answers. The newest comes first.
import { empty, form, textField } from './controls.js';
import { caption, coverOf, withScope } from './cover.js';
import { fill, make, note } from './dom.js';
import { loadInto } from './loading.js';
import { recall, remember } from './memory.js';
import { call, commands } from './source.js';
import { answerOf, notesOf, runnable } from './table.js';

const MOST_KEPT = 20;

/** @typedef {{line: string, words: string, answer: Answer, call?: Row}} Turn */

/** @param {Turn} turn @returns {Child[]} */
function bodyOf({ words, answer, call: made }) {
  if (made)
    return [
      words && caption(words, 'It ran'),
      ...answerOf(answer, made.writes ? {} : { again: (more) => call(made.name, { ...made.args, ...more }) }),
    ];
  return [
    caption(words),
    note(answer.flagged && `Check these, as the evidence lacks them: ${answer.flagged}`, 'warning'),
    note(answer.answer, 'prose'),
    ...answer.rows.map(({ command }) => runnable(command)),
    note(answer.model),
    ...notesOf(answer),
  ];
}

/** @param {string} line @param {Job} job @returns {Promise<Turn>} */
async function answerTo(line, job) {
  const [, word, rest] = line.match(/^(?::|nsyscope )\s*(\S+)\s*(.*)/s) ?? ['', 'ask', line];
  if (word === 'ask') {
    const kind = /this (step|iteration|batch)/i.test(rest) ? 'step' : /this window/i.test(rest) ? 'window' : 'run';
    const { args, words } = withScope(coverOf(kind));
    return { line, words, answer: await call('ask', { ...args, question: rest }, job) };
  }
  const isBareQuery = word === 'sql' && /^(select|with|pragma|explain)\b/i.test(rest);
  const read = isBareQuery
    ? { name: word, arguments: { query: rest } }
    : await call('line', { line: `${word} ${rest}` }, job);
  const { name, arguments: typed } = /** @type {Row} */ (read);
  const { schema, writes } = (await commands()).find((command) => command.name === name) ?? {};
  const { args, words } = withScope({ args: {}, words: '' }, schema?.properties ?? {});
  const made = { name, writes, args: { ...args, ...typed } };
  return { line, words, call: made, answer: await call(name, { ...made.args, limit: 200 }, job) };
}

/** @param {HTMLElement} root */
export function askPanel(root) {
  const field = textField('ask.question', 'Why is this step slow?   Or a command, such as :report gaps --by range', {
    required: true,
  });
  const cards = make('div');
  /** @returns {Turn[]} */
  const turns = () => recall('ask.turns', []);
  /** @param {string} line @param {Child[]} children */
  function addCard(line, children) {
    const body = make('div', {}, ...children);
    cards.prepend(make('div', { className: 'card' }, make('h3', {}, line), body));
    return body;
  }
  function ask() {
    const line = field.value.trim();
    empty(field);
    loadInto(addCard(line, []), async (job) => {
      const turn = await answerTo(line, job);
      remember('ask.turns', [...turns(), turn].slice(-MOST_KEPT));
      return bodyOf(turn);
    });
  }
  for (const turn of turns()) addCard(turn.line, bodyOf(turn));
  fill(root, form('Ask', ask, field), cards);
}
