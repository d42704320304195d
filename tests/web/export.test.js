import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { test } from 'node:test';
import { MARKUP, drawn, folder, json, open, run, shows, spot, sql } from './support.js';

run('demo', '-o', 'demo.sqlite');

test('an exported page works offline, with what is in scope, as text', async (t) => {
  sql(
    'demo.sqlite',
    `UPDATE StringIds SET value = '${MARKUP}' WHERE value = 'optimizer';
    UPDATE NVTX_EVENTS SET text = '${MARKUP}' WHERE text = 'optimizer'`,
  );
  run('bookmark', 'add', 'inside', 'demo.sqlite', '--iteration', '12', '--note', MARKUP);
  run('bookmark', 'add', 'outside', 'demo.sqlite', '--iteration', '30');
  run('export', 'html', 'demo.sqlite', '--iteration', '10-14', '-o', 'steps.html');
  const address = `file://${folder}/steps.html`;
  const page = await open(t, address);
  await drawn(page);
  await shows(page, '#panel-tree', 'step 12');
  await shows(page, '#headline', 'Compute-bound');
  assert.doesNotMatch(await page.$eval('#panel-tree', (element) => element.textContent), /step 30/);
  const steps = json('report', 'iterations', 'demo.sqlite', '--iteration', '10-14').rows;
  const [start, end] = [steps[0].start_ns, steps[4].window_end_ns];
  // Step 12 begins with its stall, so its work is at the end of its period.
  const working = steps[2].window_end_ns - steps[2].period_ns / 4;
  await page.mouse.click(...(await spot(page, 1, (working - start) / (end - start))));
  await shows(page, '#details h3', 'step 12');
  await page.keyboard.press('F');
  await page.keyboard.type('onerror\n');
  await shows(page, '#panel-search tbody', MARKUP);
  await page.click('#tab-bookmarks');
  await shows(page, '#panel-bookmarks', MARKUP);
  assert.equal((await page.$$('#panel-bookmarks .card')).length, 1);
  await page.click('#tab-findings');
  await shows(page, '#panel-findings', 'next batch');
  assert.equal(await page.$('img'), null);
  assert.deepEqual(
    page.requests.filter((url) => !url.startsWith('data:') && url !== address),
    [],
  );
});

test('a trimmed page of a job has its ranks, the ranges of its GPUs, and full names', async (t) => {
  run('demo', '--ranks', '2', '--steps', '6', '-o', 'job');
  const files = ['job/rank0.sqlite', 'job/rank1.sqlite'];
  const { window_end_ns: end } = json('report', 'iterations', ...files).rows[3];
  const trim = ['--trim', `${end - 7e7}ns`, `${end - 2e7}ns`];
  run('export', 'html', ...files, ...trim, '-o', 'job.html');
  const page = await open(t, `file://${folder}/job.html`);
  await drawn(page);
  assert.match(await page.title(), /2 ranks/);
  await shows(page, '#panel-tree', 'rank 1 · ');
  await page.mouse.click(...(await spot(page, 1, 0.5)));
  await shows(page, '#details h3', 'step 3');
  const { matches } = json('search', 'c10::BFloat16', ...files, ...trim);
  assert.ok(matches > 0);
  await page.keyboard.press('F');
  await page.keyboard.type('c10::bfloat16\n');
  await shows(page, '#panel-search .covers', `${matches} found`);
  await page.keyboard.press('n');
  await shows(page, '#details .full-name', 'c10::BFloat16');
});

test('too many events are refused, with a scope to try', () => {
  run('demo', '-o', 'large.sqlite');
  sql(
    'large.sqlite',
    `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200000)
    INSERT INTO NVTX_EVENTS (start, end, eventType, text, globalTid)
    SELECT 5e9 + i * 100, 5e9 + i * 100 + 50, 59, 'more', (SELECT globalTid FROM NVTX_EVENTS LIMIT 1) FROM n`,
  );
  assert.throws(
    () => run('export', 'html', 'large.sqlite', '-o', 'large.html'),
    (error) => error.status === 2 && /200,000.*--iteration/s.test(error.stderr),
  );
  assert.ok(!existsSync(`${folder}/large.html`));
});
