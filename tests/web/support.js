// A folder with the demo in it, the program, its server, and headless Chromium.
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
const browser = await launch(1400, 900);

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
  return page.waitForFunction((where, what) => document.querySelector(where)?.textContent.includes(what),
    { polling: 30 }, selector, text);
}

export async function press(page, selector, text) {
  await (await page.waitForSelector(`${selector} button::-p-text(${text})`, { visible: true })).click();
}

/** The view as the page's link has it, once that differs from `before`. */
export async function linked(page, before = {}) {
  await page.waitForFunction((hash) => location.hash.includes('panel=') && location.hash !== hash,
    { polling: 30 }, before.hash);
  const hash = await page.evaluate(() => location.hash);
  const parts = Object.fromEntries(new URLSearchParams(hash.slice(1)));
  return { ...parts, hash, start: Number(parts.start), length: parts.end - parts.start };
}

/** The middle of one of the timeline's rows, at a share of its width. */
export async function spot(page, row, share) {
  const box = await (await page.$('#lanes')).boundingBox();
  return [box.x + 190 + (box.width - 190) * share, box.y + (row + 0.5) * 19];
}
