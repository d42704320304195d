// Filling an element with an answer that takes its time: with its progress, and a way to cancel it.
import { button } from './controls.js';
import { fill, make, messageOf, note } from './dom.js';

const PATIENCE_MS = 400;

/** @type {WeakMap<Element, AbortController>} */
const running = new WeakMap();
/** What says how far each slow job is, by its id. @type {Map<string, HTMLElement>} */
const gauges = new Map();

/** @param {Record<string, string>} stages by job, from the server's stamp */
export function showProgress(stages) {
  for (const [id, gauge] of gauges) if (stages[id]) gauge.textContent = `${stages[id]}… `;
}

/**
 * A later load into the same element cancels this one. A failure shows in place of the answer.
 * @param {HTMLElement} element @param {(job: Job) => Promise<Child[]>} load
 */
export async function loadInto(element, load) {
  const controller = new AbortController();
  const job = { id: Math.random().toString(36).slice(2), signal: controller.signal };
  const isLatest = () => running.get(element) === controller;
  running.get(element)?.abort();
  running.set(element, controller);
  element.ariaBusy = 'true';
  const slow = setTimeout(() => {
    const gauge = make('span', {}, 'working… ');
    gauges.set(job.id, gauge);
    if (isLatest())
      fill(
        element,
        make(
          'p',
          { className: 'working' },
          gauge,
          button('Cancel', () => controller.abort()),
        ),
      );
  }, PATIENCE_MS);
  const children = await load(job).catch((error) => [
    job.signal.aborted ? note('Cancelled.') : note(messageOf(error), 'error prose'),
  ]);
  clearTimeout(slow);
  gauges.delete(job.id);
  if (!isLatest()) return;
  fill(element, ...children);
  element.ariaBusy = 'false';
}
