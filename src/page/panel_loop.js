// The loop: findings, a proposal, the diff and the decision.
import { button, facts, fill, form, loadInto, make, textField } from './dom.js';
import { readable } from './format.js';
import { call, callForAll, isServed } from './source.js';
import { complain, say } from './status.js';
import { notesOf } from './table.js';
import { announce, openPanel, visit, watch } from './view.js';

/** @param {string} name @param {Row} args @param {(answer: Row) => string} done */
async function act(name, args, done) {
  try {
    say('Working…');
    const answer = await call(name, args);
    say([done(answer), ...answer.warnings].join(' '));
    announce('session');
  } catch (error) {
    complain(error);
  }
}

/** @param {Row} finding */
function findingCard({ id, title, evidence, advice, share, cost_ns: cost, start_ns: start, end_ns: end }) {
  const change = textField('change', 'Your own change, in place of the advice');
  const propose = () => act('propose', { finding: id, ...(change.value && { text: change.value }) },
    ({ rows: [{ gain_ns: gain }] }) => `Proposed; it can gain at most ${readable(gain, 'duration')} in all.`);
  return make('div', { className: 'card finding' },
    make('div', { className: 'row' }, make('h3', {}, title),
      make('span', { className: 'cost' }, `${readable(cost, 'duration')} · ${readable(share, 'share')}`),
      start !== null && button('Show', () => visit({ start, end }))),
    make('p', {}, evidence), make('p', { className: 'faint' }, advice), isServed && form('Propose', propose, change));
}

/** @param {Row} round */
function roundCard(round) {
  return make('div', { className: 'card round' },
    make('div', { className: 'row' }, make('h3', {}, `Round ${round.round}`),
      make('span', { className: round.state }, round.state)),
    facts([['finding', round.finding], ['change', round.change], ['after', round.after],
      ['diff', round.diff && make('span', { className: round.verdict }, round.diff)], ['target', round.moved],
      ['reason', round.reason], ['by', round.author]]));
}

/** @param {HTMLElement} root */
export function loopPanel(root) {
  const reason = Object.assign(textField('reason', 'Why'), { required: true });
  const [findings, rounds] = [make('div'), make('div')];
  /** @param {string} decision */
  const decide = (decision) => reason.reportValidity() &&
    act('decide', { decision, reason: reason.value }, () => 'The decision is recorded.');
  const decision = make('form', { hidden: true, onsubmit: () => false }, reason,
    button('Accept', () => decide('accept')), button('Reject', () => decide('reject')));
  function refresh() {
    loadInto(findings, async () => {
      const answer = await callForAll('findings');
      return [...answer.rows.map(findingCard), ...notesOf(answer)];
    });
    if (!isServed) return;
    loadInto(rounds, async () => {
      const answer = await callForAll('review');
      decision.hidden = answer.state !== 'compared';
      return [...answer.rows.map(roundCard).reverse(),
        ['proposed', 'profiled'].includes(answer.state) && button('Compare with a run after', () => openPanel('compare')),
        answer.next && make('p', { className: 'note' }, 'Next, in a shell: ', make('code', {}, answer.next)),
        ...notesOf(answer)];
    });
  }
  const diagnose = form('Diagnose', () => act('diagnose', {}, () => 'Diagnosed.'));
  fill(root, isServed ? make('div', { className: 'columns' }, make('div', {}, diagnose, findings),
    make('div', {}, make('h2', {}, 'Rounds'), decision, rounds)) : findings);
  watch(['session'], refresh);
  refresh();
}
