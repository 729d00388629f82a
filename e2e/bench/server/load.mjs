import { execFileSync } from 'node:child_process';
import { appendFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';

const [SENDERS, READERS] = [50, 10];

function query(site, statement, ...values) {
  const db = new Sqlite(path.join(site.state, 'deck.db'), { readonly: true });
  try {
    return db
      .prepare(statement)
      .pluck()
      .all(...values);
  } finally {
    db.close();
  }
}

/** The last generated run, as a client would send it. */
function modelRun(site) {
  const rows = (statement, id = site.ids.run) => query(site, statement, id).map((text) => JSON.parse(text));
  const [start] = rows('select start from runs where id = ?');
  const results = rows('select result from results where run = ?');
  const snapshots = rows('select units from snapshots where id = ?', results[0].snapshot);
  return { start, snapshots, results, end: { outcome: 'passed', finished: start.started } };
}

const sendRun = (site, id, task, run) =>
  site.post('/api/v1/runs', JSON.stringify({ ...run, id, start: { ...run.start, task } }));

/** On a server that has just started, so that the memory is this work's. Each run is whole, with 25 results. */
export async function sendWhileReading(site, seconds = 60) {
  await site.stop();
  await site.start();
  const { task, repo, run } = site.ids;
  const addresses = [
    '/',
    '/runs',
    '/board',
    '/bundles',
    `/tasks/${task}`,
    `/bundles/${task}`,
    `/runs/${run}`,
    `/repos/${repo}`,
  ];
  const model = modelRun(site);
  const tally = { sent: 0, errors: 0, pages: 0, megabytes: 0 };
  const [started, prefix] = [performance.now(), `load-${Date.now()}`];
  const repeat = async (counter, step) => {
    for (let turn = 0; performance.now() < started + seconds * 1000; turn++) {
      const { status } = await step(turn).catch(() => ({}));
      tally[status === 200 ? counter : 'errors']++;
    }
  };
  const weigh = setInterval(() => {
    tally.megabytes = Math.max(
      tally.megabytes,
      (Number(execFileSync('ps', ['-o', 'rss=', '-p', site.pid()])) * 1024) / 1e6,
    );
  }, 500);
  await Promise.all([
    // Three runs to a task, about as in the generated records.
    ...Array.from({ length: SENDERS }, (_, client) =>
      repeat('sent', (turn) =>
        sendRun(site, `${prefix}-${client}-${turn}`, `${prefix}-${client}-${Math.floor(turn / 3)}`, model),
      ),
    ),
    ...Array.from({ length: READERS }, (_, client) =>
      repeat('pages', (turn) => site.send(addresses[(client + turn) % addresses.length])),
    ),
  ]);
  clearInterval(weigh);
  const rate = tally.sent / ((performance.now() - started) / 1000);
  const whole =
    'select run from run_ends where run glob ? and (select count(*) from results where results.run = run_ends.run) = ?';
  return {
    ...tally,
    rate,
    lost: Math.max(0, tally.sent - query(site, whole, `${prefix}-*`, model.results.length).length),
  };
}

/** A failed check whose log names its error in the last line, which is the worst place for a search. */
export async function prepareLog(site, id, bytes) {
  const model = modelRun(site);
  const result = { ...model.results[0], status: 'failed', exit: 1, reason: 'it exited with 1', logged: true };
  const line = 'compiling src/orders/totals.ts, which took 12 ms and gave 3 files\n';
  const { check } = result;
  await sendRun(site, id, id, { ...model, results: [result], end: { ...model.end, outcome: 'failed' } });
  const appended = await site.post(
    `/api/v1/runs/${id}/log/append`,
    JSON.stringify({ check, offset: 0, base64: btoa(line) }),
  );
  if (appended.status !== 200) throw new Error(`The log was refused: ${appended.body}`);
  const dir = path.join(site.state, 'logs', id);
  const file = path.join(dir, readdirSync(dir)[0]);
  const block = Buffer.from(line.repeat(Math.min(bytes, 1e7) / line.length));
  for (let written = 0; written < bytes; written += block.length) appendFileSync(file, block);
  appendFileSync(file, 'error: the totals do not add up\n');
  return { id, check, page: `/runs/${id}?${new URLSearchParams({ check })}` };
}

/** Milliseconds, on a server that has drawn a small log's page and has never seen this one. */
export async function openHugeLog(site) {
  const [small, huge] = [await prepareLog(site, 'small-log', 1000), await prepareLog(site, 'huge-log', 2 ** 30)];
  await site.send(small.page);
  const started = performance.now();
  const { body } = await site.send(huge.page);
  if (!body.includes('the totals do not add up')) throw new Error('The page does not show the failure.');
  return performance.now() - started;
}
