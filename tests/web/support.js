// A folder with the demo in it, the program, its server, and a headless browser.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { after } from 'node:test';
import { launch } from './browser.js';

export const program = process.env.NSYSCOPE_PROGRAM;
export const folder = mkdtempSync(join(tmpdir(), 'nsyscope-web-'));
export const env = { PATH: process.env.PATH, HOME: folder, LANG: 'C.UTF-8' };
export const MARKUP = '</script><img src=x onerror=alert(1)>';

const servers = [];
const browser = await launch(1280, 800);

after(async () => {
  await browser.close();
  for (const server of servers) server.kill();
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
});

export function run(...words) {
  return execFileSync(program, words, { cwd: folder, env, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 28 });
}

export function json(...words) {
  return JSON.parse(run(...words, '--format', 'json'));
}

export function sql(path, statement) {
  return execFileSync('sqlite3', [path, statement], { cwd: folder, encoding: 'utf8' }).trim();
}

/** Returns the address that it prints. */
export async function serve(...paths) {
  const server = spawn(program, ['serve', ...paths], { cwd: folder, env, stdio: ['ignore', 'pipe', 'ignore'] });
  servers.push(server);
  const [line] = await once(createInterface(server.stdout), 'line');
  return line;
}

/** Until the timeline shows the answer for its window. */
export function drawn(page) {
  return page.waitForSelector('#timeline[aria-busy="false"]');
}

/** A page that is closed with the test, and fails it on any error or breach of its policy. */
export async function open(test, address) {
  const page = await browser.newPage();
  const problems = [];
  page.setDefaultTimeout(20000);
  page.requests = [];
  page.on('request', (request) => page.requests.push(request.url()));
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => message.text().includes('Content Security') && problems.push(message.text()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(address);
  return page;
}

export function shows(page, selector, text) {
  return page.waitForFunction(
    (where, what) => document.querySelector(where)?.textContent.includes(what),
    { polling: 30 },
    selector,
    text,
  );
}

export async function press(page, selector, text) {
  await (await page.waitForSelector(`${selector} button::-p-text(${text})`, { visible: true })).click();
}

/** The view as the page's link has it, once that differs from `before`. */
export async function linked(page, before = {}) {
  await page.waitForFunction(
    (hash) => location.hash.includes('panel=') && location.hash !== hash,
    { polling: 30 },
    before.hash,
  );
  const hash = await page.evaluate(() => location.hash);
  const parts = Object.fromEntries(new URLSearchParams(hash.slice(1)));
  return { ...parts, hash, start: Number(parts.start), length: parts.end - parts.start };
}

/** The middle of one of the timeline's rows, at a share of its width. */
export async function spot(page, row, share) {
  const box = await (await page.$('#lanes')).boundingBox();
  return [box.x + 170 + (box.width - 170) * share, box.y + (row + 0.5) * 19];
}

export function textOf(page, selector) {
  return page.$eval(selector, (element) => element.textContent);
}

/** Until the link has all of these parts; a part that is null must be missing. */
export function linksTo(page, parts) {
  return page.waitForFunction(
    (wanted) => {
      const own = new URLSearchParams(location.hash.slice(1));
      return own.has('panel') && Object.entries(wanted).every(([key, value]) => own.get(key) === value);
    },
    { polling: 30 },
    parts,
  );
}

/** Whether all of the element shows without scrolling. */
export function isInSight(page, selector) {
  return page.$eval(selector, (element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return top >= 0 && bottom > top && bottom <= document.getElementById('status').getBoundingClientRect().top;
  });
}

/** Until the white frame of a selection is painted among the lanes in sight. */
export function framed(page) {
  return page.waitForFunction(
    () => {
      const canvas = document.getElementById('lanes');
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      const isWhite = (index) => new Uint32Array(data.buffer, 4 * index, 1)[0] === 0xffffffff;
      const column = (index) => [0, 4, 8, 12].every((down) => isWhite(index + down * canvas.width));
      return Array.from({ length: canvas.width * (canvas.height - 13) }).some((_, index) => column(index));
    },
    { polling: 100 },
  );
}
