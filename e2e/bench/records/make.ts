import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { inTransaction, openDatabase } from '@/db/open';
import { putReport } from '@/db/queries/bundles';
import { putConsultation } from '@/db/queries/consultations';
import { appendPoints } from '@/db/queries/metrics';
import { appendEnd, appendResult, appendRun, appendSnapshot } from '@/db/queries/runs';
import { TaskFinder } from '@/lib/engine/board/finder';
import { consultationSchema } from '@/lib/engine/consultations/consultation';
import { Knowledge } from '@/lib/engine/knowledge';
import { pointsOf } from '@/lib/engine/metrics/sample';
import { auditIn } from '@/lib/operations/audit';
import { frozenBundle } from '@/lib/operations/bundles/freeze';
import { tasksOf, writeFiles } from './files';
import { machineOf, runMaker } from './runs';

const [dir, scale, seed] = [process.argv[2], Number(process.argv[3]), Number(process.argv[4])];
if (existsSync(dir) && readdirSync(dir).length > 0) throw new Error(`${dir} is not empty.`);

let state = seed;
function random() {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return state / 2 ** 32;
}

const products = Math.ceil(20 * scale);
const tasks = tasksOf(Math.ceil(2000 * scale), products, random);
writeFiles(dir, products, tasks);
const vars = { PATH: process.env.PATH, HOME: path.join(dir, '.deck'), GIT_CONFIG_NOSYSTEM: '1' };
for (const command of ['init -qb main', 'add -A', '-c user.name=Ada -c user.email=ada@example.com commit -qm Start']) {
  execFileSync('git', command.split(' '), { cwd: path.join(dir, 'collection'), env: vars });
}

const knowledge = new Knowledge({ cwd: dir, vars });
const db = openDatabase(knowledge.location.stateDir);
for (const setting of ['synchronous = OFF', 'journal_mode = MEMORY', 'cache_size = -300000'])
  db.$client.pragma(setting);
const finder = new TaskFinder(knowledge);
const { reportsOf, runOf } = runMaker(knowledge, random);
const worked = tasks.filter(({ status }) => status !== 'open');
const YEAR_MS = 365 * 24 * 3600_000;
const begin = new Date().setUTCHours(0, 0, 0, 0) - YEAR_MS;
let last = null;

function addRuns(task) {
  // Twenty runs to nine tasks, of 25 results each.
  const count = task.index % 9 < 2 ? 3 : 2;
  const times = Array.from({ length: count }, (_, attempt) =>
    new Date(begin + Math.round((YEAR_MS * (task.index + attempt / count)) / worked.length)).toISOString(),
  );
  const reports = reportsOf(task, times.at(-1));
  for (const report of reports) putReport(db, task.id, report);
  const before = reports.map((report) =>
    report.repo === task.repo ? { ...report, fingerprint: 'a-first-draft' } : report,
  );
  const runs = times.map((at, attempt) =>
    attempt === count - 1
      ? runOf(task, reports, at, task.status !== 'done' && random() < 0.3)
      : runOf(task, before, at, attempt === 0),
  );
  for (const { start, snapshot, results, end } of runs) {
    appendRun(db, start, { actor: task.person, origin: 'local' });
    appendSnapshot(db, results[0].snapshot, snapshot);
    for (const result of results) appendResult(db, start.id, result);
    appendPoints(db, pointsOf(start, results));
    appendEnd(db, start.id, end);
    const note = { task: task.id, subject: task.id, detail: { level: start.level } };
    auditIn(
      db,
      { actor: { name: task.person, role: 'member' } },
      'gates.run',
      note,
    )('done', { run: start.id, status: end.outcome });
  }
  last = runs.at(-1);
  const { head } = reports.find(({ repo }) => repo === task.repo);
  return [
    task.id,
    task.title,
    `${task.product}-`,
    task.person,
    machineOf(task),
    head,
    head.slice(0, 7),
    ...runs.map(({ start }) => start.id),
    ...times,
  ];
}

const frozenLike = new Map();
const REGISTRY = JSON.stringify(knowledge.graph.names);
const insertFrozen = db.$client.prepare(
  "insert into frozen_bundles (task, cause, active, bundle) values (?, 'done', 1, ?)",
);

/** The engine freezes the first task of each shape. The others get its bundle with their own names, ids and times. */
function freeze(task, words) {
  const shape = `${task.library} ${words.length}`;
  const model = frozenLike.get(shape);
  if (model) {
    insertFrozen.run(task.id, model.map((piece) => (typeof piece === 'number' ? words[piece] : piece)).join(''));
    return;
  }
  const text = JSON.stringify(frozenBundle(db, knowledge, task.id, finder));
  const cut = (part) =>
    part.split(new RegExp(`(${words.join('|')})`)).map((piece, at) => (at % 2 ? words.indexOf(piece) : piece));
  frozenLike.set(
    shape,
    text.split(REGISTRY).flatMap((part, at) => [at > 0 ? REGISTRY : '', ...cut(part)]),
  );
}

function ask(task) {
  const asked = {
    id: `20260101-000000-${task.id.toLowerCase()}`,
    task: task.id,
    asked_by: task.person,
    asked_at: last.start.started,
  };
  const answered = task.status === 'done' && {
    status: 'resolved',
    answer: 'Yes',
    answered_by: 'Ada',
    answered_at: asked.asked_at,
  };
  const question = `${task.title} in ${task.repo}: must older clients keep working?`;
  putConsultation(db, {
    record: consultationSchema.parse({ ...asked, question, status: 'open', ...answered }),
    published: false,
  });
  return asked.id;
}

let question = null;
for (let from = 0; from < worked.length; from += 100) {
  inTransaction(db, () => {
    for (const task of worked.slice(from, from + 100)) {
      const words = addRuns(task);
      if (task.status === 'done') freeze(task, words);
      if (task.index % 10 === 0) question = ask(task);
    }
  });
}

const count = (table) => db.$client.prepare(`select count(*) from ${table}`).pluck().get();
const held = worked.at(-1);
const made = {
  counts: { repos: knowledge.graph.names.length, tasks: tasks.length, runs: count('runs'), results: count('results') },
  ids: { task: held.id, done: tasks[0].id, open: tasks.at(-1).id, repo: held.repo, run: last.start.id, question },
};
db.$client.pragma('journal_mode = WAL');
db.$client.close();
console.log(JSON.stringify(made));
