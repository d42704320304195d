import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isFirefox } from './browser.js';
import { MARKUP, drawn, json, linked, open, press, run, serve, shows, spot, sql } from './support.js';

run('demo', '-o', 'demo.sqlite');
run('demo', '--ncu', '-o', 'demo.ncu-rep');
const [start, end, nameId] = sql(
  'demo.sqlite',
  `SELECT start, end, demangledName FROM CUPTI_ACTIVITY_KIND_KERNEL
  WHERE deviceId = 0 AND streamId = 7 ORDER BY end - start DESC LIMIT 1`,
)
  .split('|')
  .map(Number);
sql(
  'demo.sqlite',
  `UPDATE NVTX_EVENTS SET text = '${MARKUP}', textId = NULL
  WHERE rowid = (SELECT rowid FROM NVTX_EVENTS WHERE end ORDER BY start DESC LIMIT 1)`,
);
const address = await serve('demo.sqlite', 'demo.ncu-rep');
const streamRow = json('lanes', 'demo.sqlite').rows.find((row) => row.name === 'compute 7').row;

/** The rows that show at first, by what `lanes` says of their folds. */
function unfolded() {
  const { rows } = json('lanes', 'demo.sqlite', '--page');
  return rows.filter((row) => row.under === null || rows.find((other) => other.lane === row.under).open);
}

function near(actual, expected) {
  assert.ok(Math.abs(actual / expected - 1) < 0.01, `${actual} is not near ${expected}`);
}

test('lanes has every kernel when zoomed in, and at most two pieces a column when zoomed out', () => {
  const piecesOf = (from, to, columns) =>
    JSON.parse(
      json(
        'lanes',
        'demo.sqlite',
        '--window',
        `${from}ns`,
        `${to}ns`,
        '--columns',
        columns,
        '--rows',
        String(streamRow),
      ).rows[0].pieces,
    );
  const close = piecesOf(start, start + 2e7, '8192').map(([from, length]) => `${start + from}|${length}`);
  const kernels = sql(
    'demo.sqlite',
    `SELECT start, end - start FROM CUPTI_ACTIVITY_KIND_KERNEL
    WHERE deviceId = 0 AND streamId = 7 AND start >= ${start} AND start < ${start + 2e7}`,
  ).split('\n');
  assert.deepEqual(
    kernels.filter((kernel) => !close.includes(kernel)),
    [],
  );
  assert.ok(piecesOf(0, 4.5e9, '50').length <= 100);
  const coarse = piecesOf(start, start + 2e7, '40').map(([from, length]) => [start + from, start + from + length]);
  const middles = kernels.map((kernel) => kernel.split('|').map(Number)).map(([from, length]) => from + length / 2);
  assert.deepEqual(
    middles.filter((time) => time < start + 2e7 && !coarse.some(([from, to]) => from <= time && time <= to)),
    [],
  );
  assert.throws(() => run('event', 'demo.sqlite', '--id', '4000000000'), /event's number/);
  assert.throws(() => run('branches', 'demo.sqlite', '--node', '4000000000'), /no node/);
  assert.throws(() => run('branches', 'demo.sqlite', '--file', '1'), /no file 1/);
});

test('the wheel, a pinch, the trackpad, a drag and the keys move the window, and a link restores it', async (t) => {
  const page = await open(t, `${address}&start=1000000000&end=2000000000`);
  await drawn(page);
  const first = await linked(page);
  const [x, y] = await spot(page, 2, 0.5);
  await page.mouse.move(x, y);
  await page.mouse.wheel({ deltaY: -300 });
  const zoomed = await linked(page, first);
  assert.ok(zoomed.length < 0.8e9);
  near(zoomed.start + zoomed.length / 2, 1.5e9);
  await page.mouse.wheel({ deltaX: 200 });
  const swiped = await linked(page, zoomed);
  assert.ok(swiped.start > zoomed.start);
  await page.mouse.down();
  await page.mouse.move(...(await spot(page, 2, 0.25)));
  await page.mouse.up();
  const dragged = await linked(page, swiped);
  near(dragged.start - swiped.start, swiped.length / 4);
  let pinched = dragged;
  if (!isFirefox) {
    const touch = await page.createCDPSession();
    for (const [type, reach] of [
      ['touchStart', 100],
      ['touchMove', 200],
      ['touchEnd', 0],
    ]) {
      const touchPoints = reach
        ? [
            { x: x - reach, y },
            { x: x + reach, y },
          ]
        : [];
      await touch.send('Input.dispatchTouchEvent', { type, touchPoints });
    }
    pinched = await linked(page, dragged);
    near(pinched.length, dragged.length / 2);
  }
  await page.keyboard.press('+');
  near((await linked(page, pinched)).length, pinched.length / 1.5);

  const other = await open(t, page.url());
  await drawn(other);
  const caption = (each) => each.$eval('#window', (element) => element.textContent);
  assert.equal(await caption(other), await caption(page));
});

test('a kernel is painted where it ran, with its details and its launch', async (t) => {
  const page = await open(t, `${address}&start=${start}&end=${end}`);
  await drawn(page);
  const [x, y] = await spot(
    page,
    unfolded().findIndex((row) => row.row === streamRow),
    0.8,
  );
  assert.equal(
    await page.$eval(
      '#lanes',
      (canvas, left, top) =>
        canvas.getContext('2d').getImageData(left, top - canvas.getBoundingClientRect().top, 1, 1).data[3],
      x,
      y,
    ),
    255,
  );
  await page.mouse.move(x, y);
  await page.waitForSelector('#hover h3', { visible: true });
  const name = await page.$eval('#hover h3', (element) => element.textContent);
  assert.ok(sql('demo.sqlite', `SELECT value FROM StringIds WHERE id = ${nameId}`).includes(name));
  await page.mouse.click(x, y);
  await shows(page, '#details h3', name);
  await page.mouse.move(x + 1, y);
  await page.waitForSelector('#hover h3', { visible: true });
  await page.keyboard.press('o');
  await shows(page, '#details h3', 'LaunchKernel');
  assert.ok(await page.$eval('#hover', (box) => box.hidden));
});

test('folding a GPU takes its rows away, and the help has the keys of the default keymap', async (t) => {
  const page = await open(t, `${address}&start=1000000000&end=2000000000`);
  await drawn(page);
  const rowsShown = () => page.$eval('#spacer', (spacer) => parseInt(spacer.style.height) / 19);
  const rows = unfolded();
  assert.equal(await rowsShown(), rows.length);
  await page.keyboard.press(' ');
  assert.equal(await rowsShown(), rows.filter((row) => row.under !== rows[0].lane).length);
  await page.keyboard.press('?');
  await shows(page, '#panel-keys', 'Shift-Left PgUp\u2003Shift-Right PgDn');
});

test('the page writes numbers as the terminal does', async (t) => {
  const [base, token] = address.split('#token=');
  const answer = await fetch(`${base}api/report_calls`, {
    method: 'POST',
    body: '{}',
    headers: { Authorization: `Bearer ${token}` },
  });
  const { rows, table } = await answer.json();
  const page = await open(t, address);
  for (const [title, key, type] of [
    ['total', 'total_ns', 'duration'],
    ['min', 'min_ns', 'duration'],
    ['share', 'share', 'share'],
    ['count', 'count', 'count'],
  ]) {
    const written = await page.evaluate(
      async (values, how) => {
        const { readable } = await import('./format.js');
        return values.map((value) => readable(value, how));
      },
      rows.map((row) => row[key]),
      type,
    );
    assert.deepEqual(written, table.columns.find((column) => column.title === title).cells);
  }
});

test('the tree and search lead to events, and names stay text', async (t) => {
  const page = await open(t, address);
  await shows(page, '#panel-tree .current', 'next batch');
  await page.select('#panel-tree [name=form]', 'order');
  await shows(page, '#panel-tree', 'step 13');
  await page.click('#panel-tree td::-p-text(step 13)');
  await shows(page, '#details h3', 'step 13');
  await page.keyboard.press('O');
  await shows(page, '#details h3', 'step 12');
  await page.keyboard.press('F');
  await page.keyboard.type('onerror\n');
  await shows(page, '#panel-search tbody', MARKUP);
  await page.keyboard.press('n');
  await shows(page, '#details h3', MARKUP);
  assert.equal(await page.$('img'), null);
});

test('bookmarks pass between the page and the terminal while it runs', async (t) => {
  const page = await open(t, `${address}&start=1000000000&end=1200000000`);
  await drawn(page);
  await page.keyboard.press('B');
  await page.keyboard.type('from-page\n');
  await shows(page, '#status', 'saved');
  assert.deepEqual(
    json('bookmark', 'list', 'demo.sqlite').rows.map((row) => [row.name, row.start_ns]),
    [['from-page', 1e9]],
  );
  assert.match(run('render', 'demo.sqlite', '--bookmark', 'from-page'), /from-page/);
  const before = await linked(page);
  run(
    'bookmark',
    'add',
    'from-shell',
    'demo.sqlite',
    '--trim',
    '0.5',
    '0.75',
    '--filter',
    'gemm',
    '--gpu',
    '1',
    '--min-duration',
    '50us',
    '--note',
    MARKUP,
  );
  await shows(page, '#panel-bookmarks', MARKUP);
  await press(page, '#panel-bookmarks', 'Open');
  await page.waitForFunction(() => location.hash.includes('gemm'));
  const opened = await linked(page, before);
  assert.deepEqual([opened.start, opened.length, opened.gpu], [0.5e9, 0.25e9, '1']);
  assert.match(opened['min-duration'], /^50(us|000ns)$|^0\.00005s$/);
});

test('reports, Nsight Compute, SQL and its errors are shown', async (t) => {
  const page = await open(t, `${address}&panel=reports`);
  await shows(page, '#panel-reports tbody', 'compute');
  await page.select('#panel-reports [name=command]', 'report_kernels');
  await shows(page, '#panel-reports tbody', 'gemm');
  await page.select('#panel-reports [name=command]', 'report_gaps');
  await shows(page, '#panel-reports tbody', 'next batch');
  await page.click('#tab-kernels');
  await shows(page, '#panel-kernels', 'layer_norm_kernel');
  await page.select('#panel-kernels [name=command]', 'ncu_roofline');
  await shows(page, '#panel-kernels pre', 'FLOP');
  await page.click('#tab-schema');
  await shows(page, '#panel-schema', 'NVTX_EVENTS');
  await page.type('[name=query]', 'SELECT 6 * 7, NULL');
  await press(page, '#panel-schema', 'Run');
  await shows(page, '#panel-schema tbody', '42–');
  await page.type('[name=query]', ' FROM nowhere');
  await press(page, '#panel-schema', 'Run');
  await shows(page, '#panel-schema .error', 'nowhere');
});

test('without the token the page says so and has no data', async (t) => {
  const page = await open(t, address.split('#')[0]);
  await shows(page, '#status', 'no token');
  assert.deepEqual(
    page.requests.filter((url) => url.includes('/api/')),
    [],
  );
});

test('a report alone has its pages and no timeline', async (t) => {
  const page = await open(t, await serve('demo.ncu-rep'));
  await shows(page, '#panel-kernels', 'memory-bound');
  assert.equal(await page.$eval('#tabs', (tabs) => tabs.textContent), 'Nsight Compute');
  await page.keyboard.press('ArrowRight');
  await shows(page, '#panel-kernels pre', 'launch 0');
  assert.equal(await page.$('.error'), null);
});

test('frames under a filter are those of the shell, whatever came before them', async () => {
  const [base, token] = address.split('#token=');
  for (const [filter, from] of [
    ['gemm', '1'],
    ['gemm', '2'],
    ['(', '1'],
    ['flash', '1'],
    ['gemm', '1'],
  ]) {
    const body = JSON.stringify({ filter, regex: true, window: [from, '3'], rows: String(streamRow) });
    const answer = await fetch(`${base}api/lanes`, {
      method: 'POST',
      body,
      headers: { Authorization: `Bearer ${token}` },
    });
    const { rows } = await answer.json();
    assert.deepEqual(
      rows,
      filter === '('
        ? undefined
        : json('lanes', 'demo.sqlite', '--filter', filter, '--window', from, '3', '--rows', String(streamRow)).rows,
    );
  }
});
