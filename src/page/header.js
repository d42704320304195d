// What stands above the timeline: the title, the scope, and the sentence on what bounds the run.
import { button, giveBackKeys } from './controls.js';
import { byId, fill, make, messageOf } from './dom.js';
import { duration, moment, readable } from './format.js';
import { currentLink } from './link.js';
import { setScope } from './place.js';
import { call, isServed } from './source.js';
import { complain, copy } from './status.js';
import { announce, openPanel, show, view, watch, windowLength } from './view.js';

const NESTING = ' › ';
const SCOPE_FIELDS = [
  ['filter', 'Filter by name  /', 'Keep the events whose name has this'],
  ['min-duration', '≥ 50us', '--min-duration: keep the events that last this long'],
  ['gpu', 'GPU', '--gpu: keep these GPUs, as in 0,2-3'],
  ['rank', 'rank', '--rank: keep these ranks of a job'],
  ['nvtx', 'in range', '--nvtx: keep what this range launches'],
];

/** The bars of the steps. @type {Row[]} */
export let steps = [];

function startScope() {
  const fields = SCOPE_FIELDS.map(([name, placeholder, title]) =>
    make('input', {
      id: name,
      name,
      placeholder,
      title,
      ariaLabel: title,
      type: name === 'filter' ? 'search' : 'text',
      autocomplete: 'off',
    }),
  );
  const regex = make('input', { type: 'checkbox', name: 'regex' });
  const count = make('span', { id: 'matches' });
  const clear = button('Clear', () => setScope({}));
  function refresh() {
    for (const field of fields)
      field.value = [view.scope[field.name] ?? []].flat().join(field.name === 'nvtx' ? NESTING : ',');
    fields[1].value = fields[1].value.replace(/000000ns$/, 'ms').replace(/000ns$/, 'us');
    regex.checked = Boolean(view.scope.regex);
    count.textContent = view.matches === null ? '' : `${readable(view.matches, 'count')} kept`;
    clear.hidden = !Object.keys(view.scope).length;
  }
  function apply() {
    const typed = fields
      .filter(({ value }) => value.trim())
      .map(({ name, value }) => [name, name === 'nvtx' ? value.split(NESTING) : value.trim()]);
    setScope({ ...Object.fromEntries(typed), ...(regex.checked && { regex: true }) }).then(refresh, complain);
  }
  const bar = byId('scope');
  fill(bar, fields[0], make('label', { title: '--regex' }, regex, '.*'), ...fields.slice(1), count, clear);
  bar.onchange = apply;
  bar.addEventListener('keydown', (event) => event.key === 'Enter' && event.target !== clear && giveBackKeys());
  bar.onsubmit = () => false;
  // A search field's × is only an input.
  fields[0].oninput = () => !fields[0].value && view.scope.filter && apply();
  watch(['scope'], refresh);
  refresh();
}

async function loadHeadline() {
  const line = byId('headline');
  line.textContent = 'Looking for what bounds this run…';
  try {
    const { bound, stall, finding, findings, rows } = await call('page_overview', { limit: 10000 });
    const rest = [stall, finding].filter(Boolean).join(' ');
    fill(
      line,
      make('span', { title: `${bound} ${rest}` }, make('strong', {}, bound), ` ${rest}`),
      findings !== 0 &&
        button(findings === 1 ? '1 finding' : `${findings ?? ''} findings`, () => openPanel('findings'), '!'),
    );
    steps = isServed ? rows : [];
    announce('paint');
  } catch (error) {
    line.textContent = messageOf(error);
  }
}

/** @param {string} title @param {boolean} hasTimeline */
export function startHeader(title, hasTimeline) {
  document.title = `${title} · nsyscope`;
  byId('title').textContent = title;
  byId('fit').onclick = () => show(view.bounds);
  byId('help').onclick = () => openPanel('keys');
  byId('link').onclick = () =>
    copy(currentLink(), `the link to this view${isServed ? ', with which anyone can use this server' : ''}`);
  if (!hasTimeline) return;
  if (isServed) startScope();
  watch(['window'], () => {
    const [start, end] = [view.window.start, view.window.end].map((time) => moment(time, windowLength() / 100));
    byId('window').textContent = `${start} – ${end} · ${duration(windowLength())}`;
  });
  watch(['steps'], loadHeadline);
  loadHeadline();
}
