import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { env, folder, json, linksTo, open, press, program, run, serve, shows } from './support.js';

run('demo', '-o', 'demo.sqlite');
run('demo', '--tuned', '-o', 'tuned.sqlite');
const address = `${await serve('demo.sqlite')}&panel=findings`;

test('a finding from MCP is proposed in the browser and decided in the terminal, and review has all three', async (t) => {
  const page = await open(t, address);
  await shows(page, '.finding', 'waits for');

  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command: program, args: ['mcp'], cwd: folder, env }));
  t.after(() => client.close());
  const diagnosis = await client.callTool({ name: 'diagnose', arguments: { paths: ['demo.sqlite'] } });
  const [finding] = diagnosis.structuredContent.rows;

  await shows(page, '.finding', finding.title);
  await page.type('[name=change]', 'smaller buckets');
  run('diagnose', 'demo.sqlite', '--min-share', '1');
  await page.waitForFunction(() => document.querySelectorAll('.finding').length > 4);
  await page.keyboard.type(' first');
  await press(page, '.finding', 'Propose');
  await shows(page, '.round', 'proposed');

  run('diff', 'demo.sqlite', 'tuned.sqlite');
  run('decide', 'accept', 'demo.sqlite', '--reason', 'it is faster');
  assert.deepEqual(
    json('review', 'demo.sqlite').rows.map((round) => [round.finding, round.change, round.state, round.reason]),
    [[finding.id, 'smaller buckets first', 'accepted', 'it is faster']],
  );
  await shows(page, '.round', 'it is faster');
});

test('a whole round can be made in the browser', async (t) => {
  const page = await open(t, address);
  await (await page.waitForSelector('.finding + .finding h3')).click();
  await press(page, '.finding.current', 'Propose');
  await press(page, '#panel-findings', 'Compare with');
  await (await page.waitForSelector('[name=paths]')).type('tuned.sqlite\n');
  await shows(page, '#panel-compare dl', 'faster');
  await linksTo(page, { panel: 'compare' });
  await page.reload();
  await shows(page, '#panel-compare dl', 'faster');
  await page.keyboard.press('X');
  await page.keyboard.type('too little\n');
  await shows(page, '.round', 'rejected');
  assert.equal(json('review', 'demo.sqlite').rows.at(-1).reason, 'too little');
  assert.equal(await page.$eval('[name=reason]', (field) => field.value), '');
});
