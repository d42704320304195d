// Questions and their answers, the newest first.
import { fill, form, loadInto, make, textField } from './dom.js';
import { call } from './source.js';
import { notesOf } from './table.js';

/** @param {HTMLElement} root */
export function askPanel(root) {
  const field = Object.assign(textField('question', 'Why is step 12 slow?'), { required: true });
  const answers = make('div');
  function ask() {
    const question = field.value;
    const body = make('div');
    field.value = '';
    answers.prepend(make('div', { className: 'card' }, make('h3', {}, question), body));
    loadInto(body, async () => {
      const answer = await call('ask', { question });
      return [make('pre', { className: 'prose' }, answer.text), ...notesOf(answer)];
    });
  }
  fill(root, form('Ask', ask, field), answers);
}
