// The loop: findings, a proposal, the diff and the decision.
import { button, empty, form, giveBackKeys, textField } from './controls.js';
import { caption, withScope } from './cover.js';
import { facts, fill, make, makeCurrent, note } from './dom.js';
import { readable } from './format.js';
import { loadInto } from './loading.js';
import { recall, remember } from './memory.js';
import { here, move } from './place.js';
import { call, callForAll, isServed } from './source.js';
import { complain, say } from './status.js';
import { notesOf, runnable } from './table.js';
import { announce, openPanel, watchWhileShown } from './view.js';

/** @param {string} name @param {Row} args @param {(answer: Row) => string} done */
async function record(name, args, done) {
  const answer = await call(name, args);
  say([done(answer), ...answer.warnings].join(' '));
  announce('session');
}

/** Only the current one is unfolded. @param {Row} finding @param {number} index @param {Row[]} findings */
function findingCard({ id, title, evidence, advice, share, check, start_ns: start, ...times }, index, findings) {
  const change = textField(`finding.${id}.change`, 'Your own change, in place of the advice');
  async function propose() {
    await record(
      'propose',
      { finding: id, text: change.value || null },
      () => 'Proposed. Change the program, profile it again, and compare.',
    );
    empty(change);
  }
  const each = times.step_cost_ns === null ? '' : ' a step';
  const chosen = findings.findIndex((finding) => finding.id === recall('finding', ''));
  /** @param {Event} event */
  function choose(event) {
    remember('finding', id);
    makeCurrent(/** @type {HTMLElement} */ (event.currentTarget));
  }
  const gain = each ? times.step_gain_ns : times.gain_ns;
  return make(
    'div',
    { className: `card finding goes ${index === Math.max(chosen, 0) ? 'current' : ''}`, onclick: choose },
    make(
      'div',
      { className: 'row' },
      make('h3', {}, title),
      make(
        'span',
        { className: 'cost' },
        `${readable(times.step_cost_ns ?? times.cost_ns, 'duration')}${each} · ${readable(share, 'share')}`,
      ),
      start !== null && button('Show', () => move(() => ({ ...here(), finding: id }))),
    ),
    note(evidence, ''),
    note(advice),
    gain !== null && note(`Mending it gains at most ${readable(gain, 'duration')}${each}.`),
    isServed && check && runnable(check),
    isServed && form('Propose', propose, change),
  );
}

/** @param {Row} round */
function roundCard(round) {
  return make(
    'div',
    { className: 'card round' },
    make(
      'div',
      { className: 'row' },
      make('h3', {}, `Round ${round.round}`),
      make('span', { className: round.state }, round.state),
    ),
    facts([
      ['finding', round.finding],
      ['change', round.change],
      ['after', round.after],
      ['diff', round.diff && make('span', { className: round.verdict }, round.diff)],
      ['target', round.moved],
      ['predicted', round.prediction],
      ['reason', round.reason],
      ['by', round.author],
    ]),
  );
}

/** The stored findings; where there are none yet, it makes them. @param {Job} job @param {boolean} isAnew */
async function findingsOf(job, isAnew) {
  let answer = await callForAll('findings', {}, job);
  if (isServed && (isAnew || !answer.diagnosed)) {
    await call('diagnose', { ...(isAnew && withScope({ args: {}, words: '' }).args), limit: 1 }, job);
    answer = await callForAll('findings', {}, job);
  }
  return [
    isServed && caption(`the run${answer.scope ? `, with ${answer.scope}` : ''}`, 'The last diagnosis covers'),
    ...answer.rows.map(findingCard),
    ...notesOf(answer),
  ];
}

const reason = textField('loop.reason', 'Why', { required: true });
const decision = make(
  'form',
  { hidden: true },
  reason,
  button('Accept', () => decide('accept')),
  button('Reject', () => decide('reject')),
);

/** @param {string} verdict */
async function decide(verdict) {
  if (!reason.reportValidity()) return;
  giveBackKeys();
  await record('decide', { decision: verdict, reason: reason.value }, () => `The change is ${verdict}ed.`);
  empty(reason);
  prepare('');
}

/** @param {string} verdict that Enter gives; or none */
function prepare(verdict) {
  reason.placeholder = verdict ? `Why ${verdict} it? Enter does` : 'Why';
  decision.onsubmit = (event) => {
    event.preventDefault();
    if (verdict) decide(verdict).catch(complain);
    else say('Press Accept or Reject.');
  };
}

/** @param {string} verdict */
export function askReason(verdict) {
  prepare(verdict);
  decision.hidden = false;
  reason.focus();
}

/** @param {HTMLElement} root */
export function loopPanel(root) {
  const [findings, rounds] = [make('div'), make('div')];
  prepare('');
  function refresh() {
    if (findings.ariaBusy !== 'true') loadInto(findings, (job) => findingsOf(job, false));
    if (!isServed) return;
    loadInto(rounds, async (job) => {
      const answer = await callForAll('review', {}, job);
      decision.hidden = answer.state !== 'compared' && document.activeElement !== reason;
      return [
        ...answer.rows.map(roundCard).reverse(),
        ['proposed', 'profiled'].includes(answer.state) &&
          button('Compare with a run after', () => openPanel('compare')),
        answer.state === 'proposed' &&
          answer.next &&
          make('p', { className: 'note' }, 'To make that run, in a shell: ', make('code', {}, answer.next)),
        ...(answer.rows.length ? notesOf(answer) : [note('Propose a change to begin one.')]),
      ];
    });
  }
  const diagnose = button(
    'Diagnose again',
    () => loadInto(findings, (job) => findingsOf(job, true)),
    'With the filter as it is now',
  );
  fill(
    root,
    isServed
      ? make(
          'div',
          { className: 'columns' },
          findings,
          make('div', {}, make('form', {}, make('h2', { className: 'wide' }, 'Rounds'), diagnose), decision, rounds),
        )
      : findings,
  );
  watchWhileShown(root, ['session'], refresh);
  refresh();
}
