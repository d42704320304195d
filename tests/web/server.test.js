// Whom `nsyscope serve` answers.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';

const program = process.env.NSYSCOPE_PROGRAM;
const home = mkdtempSync(join(tmpdir(), 'nsyscope-serve-'));
const options = { cwd: home, env: { HOME: home }, encoding: 'utf8' };
execFileSync(program, ['demo', '--steps', '4', '-o', 'demo.sqlite'], options);
const server = spawn(program, ['serve', 'demo.sqlite'], options);
const said = String(await once(server.stdout, 'data'));
const [, port, token] = said.match(/^http:\/\/127\.0\.0\.1:(\d+)\/#token=([0-9a-f]{32})\n/);
const Authorization = `Bearer ${token}`;

after(async () => {
  server.kill();
  await once(server, 'exit');
  rmSync(home, { recursive: true });
});

async function ask(path, headers, body) {
  const exchange = request({ host: '127.0.0.1', port, path, headers, agent: false, method: body ? 'POST' : 'GET' });
  exchange.end(body);
  const [response] = await once(exchange, 'response');
  let text = '';
  for await (const part of response) text += part;
  return { status: response.statusCode, headers: response.headers, text };
}

test("it prints the tunnel's command, and serves the page under a policy", async () => {
  assert.ok(said.includes(`-L ${port}:127.0.0.1:${port} `));
  const page = await ask('/');
  assert.match(page.headers['content-security-policy'], /default-src 'none'; script-src 'self';/);
  assert.ok(!page.text.includes('demo.sqlite'));
  assert.equal((await ask('/../demo.sqlite')).status, 404);
});

test("data needs the token, and this server's host and origin", async () => {
  for (const [status, headers] of [
    [200, { Authorization }],
    [200, { Authorization, Host: 'localhost:9', Origin: 'http://localhost:9' }],
    [401, {}],
    [401, { Authorization: `Bearer ${'0'.repeat(32)}` }],
    [401, { Authorization: `${Authorization}0` }],
    [403, { Authorization, Host: 'localhost.example.invalid' }],
    [403, { Authorization, Origin: 'http://localhost:9' }],
    [403, { Authorization, Origin: 'null' }],
  ])
    assert.equal((await ask('/api/info', headers, '{}')).status, status, JSON.stringify(headers));
  assert.equal((await ask('/api/stamp')).status, 401);
});

test('it runs no program, writes no file and takes no other profile', async () => {
  for (const [status, name, body] of [
    [404, 'profile', '{}'],
    [404, 'export_csv', '{}'],
    [400, 'info', '{"paths": ["other.sqlite"]}'],
    [400, 'info', '{"output": "x"}'],
    [400, 'info', '{'],
    [405, 'diagnose', undefined],
  ])
    assert.equal((await ask(`/api/${name}`, { Authorization }, body)).status, status, name);
  assert.equal((await ask('/api/info', { Authorization, 'Content-Length': 1 << 20 }, '{')).status, 413);
});

test('a stalled client holds up nobody, and the stamp follows the session', async () => {
  const stalled = connect(port, '127.0.0.1');
  stalled.write('POST /api/info HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\n{');
  await once(stalled, 'connect');
  const stamp = async () => JSON.parse((await ask('/api/stamp', { Authorization })).text).stamp;
  const before = await stamp();
  assert.equal(await stamp(), before);
  execFileSync(program, ['bookmark', 'add', 'b', 'demo.sqlite', '--iteration', '1'], options);
  assert.notEqual(await stamp(), before);
  stalled.destroy();
});

test('a download that pauses for more than 10 s is whole', async () => {
  const query =
    'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 9000) SELECT hex(zeroblob(700)) FROM n';
  const exchange = request({
    host: '127.0.0.1',
    port,
    path: '/api/sql',
    headers: { Authorization },
    agent: false,
    method: 'POST',
  });
  exchange.end(JSON.stringify({ query, limit: 10000 }));
  const [response] = await once(exchange, 'response');
  await new Promise((resolve) => setTimeout(resolve, 11000));
  let text = '';
  for await (const part of response) text += part;
  assert.equal(JSON.parse(text).rows.length, 9000);
});
