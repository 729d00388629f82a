import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { makeRecords } from '../records.mjs';

export const ROOT = path.join(import.meta.dirname, '..', '..', '..');
const DECK = path.join(ROOT, 'bin', 'deck.cjs');

/** A team server on generated records, with its admin signed in. */
export function serveRecords(scale) {
  const home = realpathSync(mkdtempSync(path.join(tmpdir(), 'deck-bench-')));
  const dir = path.join(home, 'large');
  return serveFolder(home, dir, makeRecords(dir, { scale }).ids);
}

/** With `hasCheckouts` it is one person's server, which looks at the checkouts in `dir`. */
export async function serveFolder(home, dir, ids, { hasCheckouts = false } = {}) {
  const state = path.join(dir, '.deck');
  const served = hasCheckouts
    ? { DECK_ROOT: dir }
    : { DECK_COLLECTION: path.join(dir, 'collection'), DECK_STATE: state };
  const options = {
    cwd: home,
    env: { PATH: process.env.PATH, HOME: home, USER: 'admin', DECK_SERVER_LOG: 'silent', ...served },
  };
  const deck = (words) => JSON.parse(execFileSync(process.execPath, [DECK, ...words.split(' '), '--json'], options));
  const agent = new Agent({ keepAlive: true });
  let [child, origin, cookie] = [null, '', ''];

  const send = (target, { method = 'GET', headers = { cookie }, body } = {}) =>
    new Promise((resolve, reject) => {
      const answered = (response) => {
        const chunks = [];
        response.on('data', (chunk) => chunks.push(chunk)).on('error', reject);
        response.on('end', () => resolve({ status: response.statusCode, body: Buffer.concat(chunks) }));
      };
      request(origin + target, { method, headers, agent }, answered)
        .on('error', reject)
        .end(body);
    });

  async function start() {
    child = spawn(process.execPath, [...process.execArgv, DECK, 'serve', '--port', '0'], {
      ...options,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const link = await new Promise((resolve, reject) => {
      child.stdout.on('data', (text) => /token=/.test(text) && resolve(String(text).match(/http\S+token=\S+/)[0]));
      child.on('exit', () => reject(new Error('deck serve ended.')));
    });
    origin = new URL(link).origin;
    cookie ||= await signIn(link);
  }
  async function stop() {
    agent.destroy();
    if (child.kill()) await once(child, 'exit');
  }
  await start();
  const { token } = deck(`token create --name ci-${Date.now()} --role ci`);
  const post = (target, body) =>
    send(target, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body,
    });
  return { home, state, ids, send, post, start, stop, pid: () => child.pid };
}

/** Posts the link's form, as a browser without JavaScript would. */
async function signIn(link) {
  const [form] = (await (await fetch(link)).text()).match(/<form.*?<\/form>/s);
  const body = new FormData();
  for (const [input] of form.matchAll(/<input[^>]*>/g)) {
    // React names the action in JSON.
    const value = input.match(/value="(.*?)"/)?.[1].replaceAll('&quot;', '"');
    body.set(input.match(/name="(.*?)"/)[1], value ?? '');
  }
  const response = await fetch(link, {
    method: 'POST',
    body,
    headers: { origin: new URL(link).origin },
    redirect: 'manual',
  });
  const cookies = response.headers.getSetCookie().map((line) => line.split(';')[0]);
  if (!cookies.some((cookie) => cookie.includes('session'))) throw new Error(`Signing in failed: ${response.status}`);
  return cookies.join('; ');
}
