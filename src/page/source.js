// Where answers come from: the server, or the data in an exported file.
import { callServer, send } from './served.js';
import { storedSource } from './stored.js';

const element = document.getElementById('stored');
const stored = element && storedSource(JSON.parse(element.textContent ?? ''));

export const isServed = !stored;

/** @type {Call} */
export const call = stored ? stored.call : callServer;

/** The stamp changes when the session does. @returns {Promise<Row>} */
export async function stamp() {
  return stored ? { stamp: '', title: stored.title, has_timeline: true } : send('stamp');
}

/** Every page of an answer. @type {Call} */
export async function callForAll(name, args = {}) {
  let page = await call(name, { ...args, limit: 10000 });
  const answer = page;
  while (page.next_offset) {
    page = await call(name, { ...args, limit: 10000, offset: page.next_offset });
    answer.rows = answer.rows.concat(page.rows);
  }
  return answer;
}

/** @param {number} ns */
export function timeArgument(ns) {
  return `${Math.round(ns)}ns`;
}

/** @param {Span} span */
export function spanArgument(span) {
  const start = Math.round(span.start);
  return [start, start + Math.max(Math.round(span.end - span.start), 1)].map(timeArgument);
}
