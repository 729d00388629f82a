import { readdirSync } from 'node:fs';
import { request } from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import Sqlite from 'better-sqlite3';
import { PACKAGE_ROOT } from './sandbox';

/** One request, sent as written: `fetch` would drop a Host header and tidy the path. */
export async function send(server, target, { token = '', method = 'GET', headers = {}, body = undefined } = {}) {
  const all = { ...(token ? { authorization: `Bearer ${token}` } : {}), ...headers };
  const response = await new Promise((resolve, reject) => {
    request(server.url, { path: target, method, headers: all, agent: false }, resolve)
      .on('error', reject)
      .end(typeof body === 'object' ? JSON.stringify(body) : body);
  });
  const content = await text(response);
  const json = content && /json/.test(response.headers['content-type']) ? JSON.parse(content) : null;
  return { status: response.statusCode, headers: response.headers, text: content, json };
}

/** Opens the event stream. `seen.text` grows as it is read, and `ended` settles when the server closes it. */
export async function listen(server, token, query = '') {
  const headers = { authorization: `Bearer ${token}`, 'accept-encoding': 'gzip' };
  const response = await fetch(`${server.url}/api/v1/events${query}`, { headers });
  const seen = { text: '' };
  const write = (chunk) => {
    seen.text += chunk;
  };
  const ended = response.body.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write }));
  const changes = () => [...seen.text.matchAll(/^data: (.*)\n/gm)].map(([, data]) => JSON.parse(data));
  return { response, seen, changes, ended };
}

/** The URL of every `page.tsx` or `route.ts`, so that a new one cannot be left out of a test. */
export function pathsOf(fileName) {
  return readdirSync(path.join(PACKAGE_ROOT, 'app'), { recursive: true })
    .filter((file) => path.basename(file) === fileName && !file.includes('[...'))
    .map((file) => file.split('/').slice(0, -1))
    .map((parts) => `/${parts.filter((part) => !part.startsWith('(')).join('/')}`.replace(/\[\w+\]/g, 'schema'));
}

/** Runs one statement on the sandbox's records, to look at them or to let time pass. */
export function sql(box, statement) {
  const db = new Sqlite(box.path('.deck/deck.db'));
  try {
    const prepared = db.prepare(statement);
    return prepared.reader ? prepared.all() : prepared.run();
  } finally {
    db.close();
  }
}
