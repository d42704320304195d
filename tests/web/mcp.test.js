// `nsyscope mcp` under the official SDK's clients, and under messages that no client would send.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';

import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const program = process.env.NSYSCOPE_PROGRAM;
const home = mkdtempSync(join(tmpdir(), 'nsyscope-mcp-'));
const root = join(home, 'root');
const env = { HOME: home, LANG: 'C.UTF-8' };
const paths = ['demo.sqlite'];
const run = (words, input) => execFileSync(program, words, { cwd: root, env, input, encoding: 'utf8' });
const request = (id, method, params) => JSON.stringify({ jsonrpc: '2.0', id, method, params });
const exchange = (lines, ...flags) =>
  run(['mcp', ...flags], lines.join('\r\n'))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

mkdirSync(root);
run(['demo', '--steps', '14', '-o', 'demo.sqlite']);
run(['demo', '--steps', '3', '-o', '../outside.sqlite']);
run(['demo', '--ncu', '-o', 'demo.ncu-rep']);
run(['demo', '--ncu', '-o', '../outside.ncu-rep']);
after(() => rmSync(home, { recursive: true }));

async function connect(context, options) {
  const client = new Client({ name: 'test', version: '1' }, options);
  await client.connect(new StdioClientTransport({ command: program, args: ['mcp', '--root', root], env }));
  context.after(() => client.close());
  return client;
}

async function answerOf(client, name, args) {
  const result = await client.callTool({ name, arguments: args });
  assert.equal(result.isError, false, result.content[0].text);
  return result.structuredContent;
}

for (const [version, options] of [
  ['2026-07-28', { versionNegotiation: { mode: { pin: '2026-07-28' } } }],
  ['2025-11-25', {}],
  ...['2025-06-18', '2025-03-26', '2024-11-05'].map((each) => [each, { supportedProtocolVersions: [each] }]),
]) {
  test(`a client of ${version} lists and calls tools`, async (context) => {
    const client = await connect(context, options);
    assert.equal(client.getNegotiatedProtocolVersion(), version);
    const names = (await client.listTools()).tools.map((tool) => tool.name);
    for (const name of ['info', 'report_gaps', 'render', 'sql', 'decide', 'whatif', 'call'])
      assert.ok(names.includes(name), name);
    for (const name of ['profile', 'ncu_bench', 'export_csv', 'cache_clear', 'serve'])
      assert.ok(!names.includes(name), name);
    const answer = await answerOf(client, 'report_iterations', { paths });
    assert.deepEqual(answer.rows, JSON.parse(run(['report', 'iterations', 'demo.sqlite', '--format', 'json'])).rows);
    assert.match((await answerOf(client, 'render', { paths, iteration: '12' })).text, /step 12/);
    assert.equal((await answerOf(client, 'ncu_summary', { paths: ['demo.ncu-rep'] })).rows.length, 4);
    await assert.rejects(client.callTool({ name: 'profile', arguments: {} }), { code: -32602 });
  });
}

test('a few tools are listed, the others are reached through two of them, and a flag lists all', async (context) => {
  const client = await connect(context);
  const { tools } = await client.listTools();
  assert.ok(tools.length <= 20 && JSON.stringify(tools).length <= 25000);
  const [{ result }] = exchange([request(1, 'tools/list')], '--all-tools');
  const { commands } = await answerOf(client, 'help', {});
  assert.deepEqual(
    Object.keys(commands),
    result.tools.map((tool) => tool.name),
  );
  assert.ok('min-duration' in (await answerOf(client, 'help', { command: 'report_syncs' })).arguments.properties);
  assert.deepEqual(
    await answerOf(client, 'call', { command: 'report_syncs', arguments: { paths } }),
    await answerOf(client, 'report_syncs', { paths }),
  );
  assert.match(
    (await client.callTool({ name: 'call', arguments: { command: 'profile' } })).content[0].text,
    /no command/,
  );
  const hinted = (hint) => result.tools.filter((tool) => tool.annotations[hint]).map((tool) => tool.name);
  assert.deepEqual(hinted('openWorldHint'), ['ask']);
  for (const name of ['bookmark_note', 'bookmark_rename', 'decide'])
    assert.ok(hinted('destructiveHint').includes(name), name);
  assert.ok(
    !result.tools.some((tool) => tool.annotations.readOnlyHint && 'keep-marker' in tool.inputSchema.properties),
  );
});

test('a slow call tells of its progress, holds up no ping, and ends when it is cancelled', async (context) => {
  const client = await connect(context);
  const controller = new AbortController();
  const query = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n';
  const onprogress = () => client.ping().then(() => controller.abort('pinged'));
  await assert.rejects(
    client.callTool({ name: 'sql', arguments: { paths, query } }, { signal: controller.signal, onprogress }),
    /pinged/,
  );
  const replies = exchange([
    request(1, 'tools/call', { name: 'sql', arguments: { paths, query } }),
    request(undefined, 'notifications/cancelled', { requestId: 1 }),
    `[${request(2, 'tools/call', { name: 'info', arguments: { paths } })},${request(3, 'ping')}]`,
  ]);
  assert.deepEqual(
    replies.map((batch) => batch.map((reply) => reply.id).sort()),
    [[2, 3]],
  );
});

test('answers are bounded, and their pages make the whole', async (context) => {
  const client = await connect(context);
  const rows = [];
  let pages = 0;
  for (let offset = 0; offset !== undefined; pages++) {
    const answer = await answerOf(client, 'search', { paths, pattern: 'flash', limit: 10000, offset });
    assert.ok(JSON.stringify(answer.rows).length <= 60000);
    rows.push(...answer.rows);
    offset = answer.next_offset;
  }
  assert.ok(pages > 1);
  assert.deepEqual(rows, JSON.parse(run(['search', 'flash', 'demo.sqlite', '--format', 'json'])).rows);
});

test('it shares the session, and notices a profile that is replaced', async (context) => {
  const client = await connect(context);
  const own = ['own.sqlite'];
  run(['demo', '--steps', '4', '-o', own[0]]);
  await answerOf(client, 'bookmark_add', { paths: own, name: '--odd name', iteration: '2' });
  run(['bookmark', 'add', 'theirs', own[0], '--iteration', '3']);
  const { rows } = await answerOf(client, 'bookmark_list', { paths: own });
  assert.deepEqual(
    rows.map((row) => row.name),
    ['--odd name', 'theirs'],
  );
  run(['demo', '--steps', '6', '-o', 'new.sqlite']);
  renameSync(join(root, 'new.sqlite'), join(root, own[0]));
  assert.equal((await answerOf(client, 'report_iterations', { paths: own })).rows.length, 6);
});

test('no path leaves the root', async (context) => {
  const client = await connect(context);
  symlinkSync('../outside.sqlite', join(root, 'link.sqlite'));
  symlinkSync('..', join(root, 'up'));
  symlinkSync('../nowhere', join(root, 'dangling'));
  run(['bookmark', 'add', 'b', '../outside.sqlite', '--iteration', '1', '--session', 'theirs']);
  run(['demo', '--steps', '2', '-o', 'linked.sqlite']);
  mkdirSync(join(home, 'elsewhere'));
  symlinkSync('../elsewhere', join(root, 'linked.sqlite.nsyscope'));
  mkdirSync(join(root, 'reports'));
  symlinkSync('../../outside.ncu-rep', join(root, 'reports/a.ncu-rep'));
  for (const [name, args] of [
    ['info', { paths: ['../outside.sqlite'] }],
    ['info', { paths: [join(home, 'outside.sqlite')] }],
    ['info', { paths: ['link.sqlite'] }],
    ['info', { paths: ['theirs'] }],
    ['list', { paths: ['up'] }],
    ['diagnose', { paths: ['linked.sqlite'] }],
    ['diagnose', { paths, session: 'up/new' }],
    ['diagnose', { paths, session: 'dangling' }],
    ['diagnose', { paths, session: 'new/../../out' }],
    ['diff', { paths: ['demo.sqlite', 'link.sqlite'] }],
    ['ncu_summary', { paths: ['reports'] }],
    ['ncu_diff', { paths: ['demo.ncu-rep'], baseline: '../outside.ncu-rep:0' }],
  ]) {
    const result = await client.callTool({ name, arguments: args });
    assert.match(result.content[0].text, /outside the root/, JSON.stringify(args));
  }
  assert.ok(!(await answerOf(client, 'list', {})).rows.some((row) => row.name === 'link.sqlite'));
  for (const args of [{ keys: ':export csv' }, { output: 'x' }]) {
    const result = await client.callTool({ name: 'render', arguments: { paths, ...args } });
    assert.match(result.content[0].text, /has no argument/);
  }
});

test('bad messages get protocol errors, and all is answered before the end', () => {
  const lines = [
    '{',
    '[]',
    request(1, 'ping', { padding: 'x'.repeat(1 << 20) }),
    request(2, 'nothing'),
    request(undefined, 'notifications/initialized'),
    request(3, 'tools/list', { _meta: { 'io.modelcontextprotocol/protocolVersion': '1999-01-01' } }),
    request(4, 'tools/call', { name: 'info', arguments: 7 }),
    '\r',
    request('last', 'tools/call', { name: 'info', arguments: { paths } }),
  ];
  assert.deepEqual(
    exchange(lines).map((reply) => [reply.id, reply.error?.code]),
    [
      [null, -32700],
      [null, -32600],
      [null, -32600],
      [2, -32601],
      [3, -32022],
      [4, -32602],
      ['last', undefined],
    ],
  );
});
