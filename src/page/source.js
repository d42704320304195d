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
  return stored ? { stamp: '', title: stored.title, has_timeline: true, marker: null } : send('stamp');
}

/** @type {Promise<Row> | undefined} */
let described;

/** Each command's name, summary and schema. @returns {Promise<Row[]>} */
export async function commands() {
  described ??= send('commands');
  return (await described).commands;
}

/** Every page of an answer. @type {Call} */
export async function callForAll(name, args = {}, job = undefined) {
  let page = await call(name, { ...args, limit: 10000 }, job);
  const answer = page;
  while (page.next_offset) {
    page = await call(name, { ...args, limit: 10000, offset: page.next_offset }, job);
    answer.rows = answer.rows.concat(page.rows);
    answer.places = answer.places?.concat(page.places);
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

/** @param {Row | null | undefined} row with `start_ns` and `end_ns` @returns {Span | null} */
export function spanOf(row) {
  return typeof row?.start_ns === 'number' ? { start: row.start_ns, end: row.end_ns } : null;
}
