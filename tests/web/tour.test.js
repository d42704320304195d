// What the README's tour does in the terminal, in the page.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import {
  drawn,
  env,
  framed,
  isInSight,
  json,
  linked,
  linksTo,
  open,
  press,
  run,
  serve,
  shows,
  textOf,
} from './support.js';

run('demo', '-o', 'demo.sqlite');
run('demo', '--ncu', '-o', 'demo.ncu-rep');
const address = await serve('demo.sqlite', 'demo.ncu-rep');
const steps = json('report', 'iterations', 'demo.sqlite').rows;

async function start(t, where = address) {
  const page = await open(t, where);
  await drawn(page);
  await page.waitForSelector('#details h3');
  return page;
}

async function filterBy(page, text) {
  await page.keyboard.press('/');
  await page.keyboard.type(`${text}\n`);
  await linksTo(page, { filter: text });
}

test('it opens on the answer of the terminal, and says why that step is slow', async (t) => {
  const page = await start(t);
  await shows(page, '#headline', run('render', 'demo.sqlite').match(/Compute-bound[^.]*\./)[0]);
  await shows(page, '#details', 'step 12 › next batch');
  await shows(page, '#legend', 'gemm');
  await page.keyboard.press('x');
  await shows(page, '#panel-contrast tbody tr', 'next batch');
  await page.waitForSelector('#panel-contrast canvas');
  await page.keyboard.press('b');
  await shows(page, '#panel-flame .flame', 'backward');
  await page.keyboard.press('}');
  await shows(page, '#panel-flame .covers', 'step 13');
  await page.click('.flame [title^="flash_fwd_kernel"]');
  await shows(page, '#details h3', 'flash_fwd_kernel');
  await page.keyboard.press('W');
  await page.keyboard.press('W');
  await shows(page, '#status', 'gap 2 by size');
  await page.keyboard.press('L');
  await shows(page, '#legend', 'host');
});

test('A predicts what whatif does', async (t) => {
  const page = await start(t);
  await page.keyboard.press('A');
  await page.waitForSelector('[name=scale]:focus');
  await page.keyboard.type('0\n');
  const [expected] = run('whatif', 'demo.sqlite', '--scale', 'next batch=0', '--iteration', '12').match(
    /\d+ ms \(-[\d.]+%\)/,
  );
  await shows(page, '#panel-whatif dl', expected);
});

test('a filter is counted whole, n goes on from the cursor, and the tree and the lanes show the match', async (t) => {
  const page = await start(t, `${address}&start=3000000000&end=3100000000&folds=0`);
  const { rows } = json('search', 'flash_fwd_kernel', 'demo.sqlite');
  const later = rows.filter((row) => row.start_ns >= 3e9);
  assert.ok(rows.length - later.length > 200);
  await filterBy(page, 'flash_fwd_kernel');
  await shows(page, '#matches', `${rows.length} kept`);
  await page.keyboard.press('n');
  await linksTo(page, { cursor: String(later[1].start_ns) });
  await framed(page);
  await shows(page, '#panel-tree .current', 'flash_fwd_kernel');
  await shows(page, '#details .full-name', 'BFloat16');
  for (const part of ['#details .full-name', '#details .buttons']) assert.ok(await isInSight(page, part), part);
  await page.$eval('#filter', (field) => {
    field.value = '';
    field.dispatchEvent(new Event('input'));
  });
  await linksTo(page, { filter: null });
});

test('a link shows its event though its lane is folded and far down, and Tab reaches a distant one', async (t) => {
  const [call] = json(
    'search',
    'cudaLaunchKernel',
    'demo.sqlite',
    '--kind',
    'api',
    '--nvtx',
    'backward',
    '--limit',
    '1',
  ).rows;
  const first = await start(t, `${address}&start=${call.start_ns - 1e4}&end=${call.start_ns + 1e4}`);
  await first.keyboard.press('F');
  await first.keyboard.type('cudaLaunchKernel\n');
  await first.waitForSelector('#panel-search tbody');
  await first.keyboard.press('n');
  await linksTo(first, { cursor: String(call.start_ns) });
  const { event } = await linked(first);
  const page = await start(t, `${address}&start=${call.start_ns - 500}&end=${call.start_ns + 500}&event=${event}`);
  await framed(page);
  const before = await linked(page);
  await page.keyboard.press('Tab');
  assert.ok((await linked(page, before)).start > before.start + before.length);
  await framed(page);
});

test('a range in the tree leads to its work on the GPU', async (t) => {
  const page = await start(t);
  await shows(page, '#panel-tree', 'optimizer');
  await page.click('#panel-tree td[title="optimizer"]');
  await shows(page, '#details h3', 'optimizer');
  const [work] = json('search', 'adam', 'demo.sqlite', '--iteration', '12', '--gpu', '0').rows;
  await page.waitForFunction(
    (time) => new URLSearchParams(location.hash.slice(1)).get('start') > time,
    {},
    steps[12].start_ns,
  );
  const { start: from, length } = await linked(page);
  assert.ok(from < work.start_ns && work.start_ns < from + length);
});

test('a report follows the filter and the window, stays put for its own rows, sorts, and outlasts a reload', async (t) => {
  const page = await start(t, `${address}&start=1000000000&end=2000000000&panel=reports`);
  const first = '#panel-reports tbody tr';
  await (await page.waitForSelector('#panel-reports [name=command]')).select('report_kernels');
  await shows(page, first, 'nccl');
  assert.ok(await isInSight(page, `${first}:nth-child(5)`));
  await page.select('#panel-reports [name=covers]', 'window');
  await shows(page, '#panel-reports .covers', '(1.00 s)');
  await page.keyboard.press('+');
  await shows(page, '#panel-reports .covers', '(667 ms)');
  await page.click(`${first}:last-child`);
  await page.waitForSelector('button::-p-text(Follow the view)', { visible: true });
  await filterBy(page, 'flash');
  await shows(page, '#panel-reports .covers', '(667 ms), with --filter flash');
  await shows(page, first, 'flash_bwd');
  for (let i = 0; i < 2; i++) await page.click('#panel-reports th::-p-text(total)');
  await shows(page, first, 'flash_fwd');
  await page.reload();
  await shows(page, '#panel-reports .covers', '(667 ms), with --filter flash');
  await page.keyboard.press('r');
  for (const key of ['ArrowDown', 'ArrowDown']) await page.keyboard.press(key);
  await shows(page, '#details h3', 'flash_fwd');
});

test('keys go to the timeline after a click on a control', async (t) => {
  const page = await start(t);
  await page.click('#fit');
  await page.click('#tab-steps');
  const before = await linked(page);
  await page.keyboard.press('Tab');
  await page.waitForFunction(() => location.hash.includes('event='));
  assert.equal(before.event, undefined);
});

test('a double click removes one bookmark, and u says what it undid', async (t) => {
  for (const step of ['3', '4']) run('bookmark', 'add', `mark ${step}`, 'demo.sqlite', '--iteration', step);
  const page = await start(t, `${address}&panel=bookmarks`);
  const { x, y } = await (await page.waitForSelector('button::-p-text(Remove)')).boundingBox();
  await page.mouse.click(x + 5, y + 5, { count: 2, delay: 100 });
  await shows(page, '#status', "removed 'mark 3'");
  await page.keyboard.press('u');
  await page.waitForFunction(
    () =>
      /mark 3/.test(document.getElementById('status').textContent) &&
      document.querySelectorAll('#panel-bookmarks .card').length === 2,
  );
  await page.keyboard.press('B');
  await page.keyboard.press('Enter');
  await shows(page, '#status', 'saved');
  await page.keyboard.press('y');
  await shows(page, '#status', "--bookmark 'step 12'");
  assert.equal(json('bookmark', 'list', 'demo.sqlite').rows.length, 3);
});

test('K opens the launch of a kernel, which stays chosen from page to page', async (t) => {
  const page = await start(t);
  await filterBy(page, 'flash_fwd_kernel');
  await page.keyboard.press('K');
  await shows(page, '#panel-kernels pre', 'launch 1 · flash_fwd_kernel');
  await page.select('#panel-kernels [name=command]', 'ncu_roofline');
  await shows(page, '#panel-kernels pre', 'FLOP/byte');
  assert.match(await textOf(page, '#panel-kernels pre'), /^launch 1 /);
  assert.ok(await isInSight(page, '#panel-kernels pre'));
});

test('a question goes by the cursor and the filter, and its evidence leads to the timeline', async (t) => {
  const page = await start(t, `${address}&gpu=1&panel=ask`);
  await page.keyboard.press('}');
  await page.waitForFunction(
    (time) => new URLSearchParams(location.hash.slice(1)).get('cursor') > time,
    {},
    steps[12].window_end_ns,
  );
  await page.type('[name=question]', 'which kernels ran in this step?\n');
  await shows(page, '#panel-ask .covers', 'step 13, with --gpu 1');
  await page.reload();
  await (await page.waitForSelector('#panel-ask summary::-p-text(report kernels)')).click();
  await (await page.waitForSelector('#panel-ask tbody td::-p-text(flash_bwd)')).click();
  await shows(page, '#details', 'in step 13');
  await page.keyboard.press(':');
  await page.waitForSelector('[name=question]:focus');
  await page.keyboard.type('report gaps --by range\n');
  await shows(page, '#panel-ask .card tbody', 'next batch');
});

test('a job has a heat map and ranks in its tree, and the marker can be set', async (t) => {
  run('demo', '--ranks', '2', '--steps', '6', '-o', 'job');
  const page = await start(t, await serve('job/rank0.sqlite', 'job/rank1.sqlite'));
  await shows(page, '#panel-tree', 'rank 1 · ');
  await page.keyboard.press('M');
  await (await page.waitForSelector('.heat [title^="rank 1 · step 4"]')).click();
  await shows(page, '#details', 'step 4');
  await shows(page, '#details', 'rank 1');
  await page.keyboard.press('i');
  await page.type('[name=marker]', 'forward\n');
  await shows(page, '#panel-steps tbody', 'forward');
  assert.match(json('report', 'iterations', 'job/rank0.sqlite', 'job/rank1.sqlite').rows[0].name, /forward/);
});

test('a reply after more than 10 s arrives, once, while all else goes on; and a call can be cancelled', async (t) => {
  let asked = 0;
  const model = createServer((_, response) => {
    asked++;
    setTimeout(
      () => response.end('{"choices": [{"message": {"content": [{"type": "text", "text": "The loader."}]}}]}'),
      11000,
    );
  }).listen(0, '127.0.0.1');
  t.after(() => model.close());
  await once(model, 'listening');
  Object.assign(env, { NSYSCOPE_ASK_URL: `http://127.0.0.1:${model.address().port}`, NSYSCOPE_ASK_MODEL: 'slow' });
  const page = await start(t, `${await serve('demo.sqlite')}&panel=ask`);
  await page.type('[name=question]', 'what is slow?\n');
  await shows(page, '#panel-ask .working', 'asking the model');
  await page.keyboard.press('r');
  await shows(page, '#panel-reports tbody', 'compute');
  await page.keyboard.press('R');
  await page.type(
    '[name=query]',
    'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n',
  );
  await press(page, '#panel-schema', 'Run');
  await press(page, '#panel-schema', 'Cancel');
  await shows(page, '#panel-schema', 'Cancelled');
  assert.doesNotMatch(await textOf(page, '#panel-ask'), /The loader/);
  await shows(page, '#panel-ask', 'The loader.');
  assert.equal(asked, 1);
  const [base, token] = page.url().split(/#token=|&/);
  assert.deepEqual(
    (await (await fetch(`${base}api/stamp`, { headers: { Authorization: `Bearer ${token}` } })).json()).calls,
    {},
  );
});
