import { readdirSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { prepareLog } from './load.mjs';
import { ROOT } from './site.mjs';

const NEAR_EMPTY = '/settings/shares';
const SAMPLES = 20;
/** A slow read gets fewer samples, and its slowest stands for the p95. */
const SLOW = { samples: 3, ms: 600 };
/** They answer when something happens, not when they have read. */
const WAITS = /\/(events|wait)$/;
/** The generated data has no record for them. Every other read must answer. */
const WITHOUT_RECORD = /\/(advice|badges|proposals|scopes)\/\{\w+\}$/;

/** Every page in the file tree and every GET in the OpenAPI document, so that a new one is not forgotten. */
async function readsOf(site) {
  const { task, done, open, repo, run, question } = site.ids;
  const log = await prepareLog(site, 'bench-log', 100_000);
  const published = await site.post(`/api/v1/bundles/${task}/revisions`, '{}');
  if (published.status !== 200) throw new Error(`No revision was published: ${published.body}`);
  const after = {
    ...{ tasks: task, bundles: task, stages: task, summary: task, report: task, repos: repo, impact: repo, runs: run },
    ...{ questions: question, metrics: 'unit.coverage', toggles: 'gate_level', packs: 'large%2Fdefault', revisions: 1 },
    ...{ schemas: 'gates', reference: 'runs.list' },
  };
  const needs = {
    a: task,
    b: open,
    repos: repo,
    repo,
    task,
    q: 'orders',
    query: 'orders',
    check: log.check,
    stage: 'plan',
  };
  const fill = (name) => name.replace(/(\w+)\/[[{]\w+[\]}]/g, (_, folder) => `${folder}/${after[folder]}`);

  const dashboard = path.join(ROOT, 'app', '(dashboard)');
  const files = readdirSync(dashboard, { recursive: true }).filter((file) => file.endsWith('page.tsx'));
  const views = ['/board?view=status', '/board?view=table', '/bundles?state=finished', '/activity?view=shortcuts'];
  const pages = [
    ...[...files.map((file) => path.dirname(`/${file}`)).sort(), ...views].map((name) => ({ name, url: fill(name) })),
    { name: '/bundles/[finished task]', url: `/bundles/${done}` },
    { name: '/runs?repo', url: `/runs?repo=${repo}` },
    { name: '/runs/[id]?check', url: log.page },
  ];
  const { paths } = JSON.parse((await site.send('/api/v1/openapi.json')).body);
  const routes = Object.entries(paths).flatMap(([route, { get }]) => {
    if (!get || WAITS.test(route) || WITHOUT_RECORD.test(route)) return [];
    const asked = (get.parameters ?? []).filter((each) => each.in === 'query');
    const query = new URLSearchParams(asked.filter(({ required }) => required).map(({ name }) => [name, needs[name]]));
    // A list is read as a client pages it.
    if (asked.some(({ name }) => name === 'page') && asked.some(({ name }) => name === 'limit')) query.set('page', 1);
    const name = `/api/v1${route.replace(/^\/api\/v1/, '')}`;
    return { name, url: `${fill(name.includes('/log') ? name.replace('{id}', log.id) : name)}?${query}` };
  });
  return [
    ...pages.map((page) => ({ ...page, kind: 'page' })),
    ...routes.map((route) => ({ ...route, kind: 'API read' })),
  ];
}

async function timed(site, url) {
  const started = performance.now();
  const answer = await site.send(url);
  if (answer.status !== 200) throw new Error(`${url} cannot be timed: it answers ${answer.status}.`);
  return { ...answer, ms: performance.now() - started };
}

const percentile = (times, share) => times.toSorted((a, b) => a - b)[Math.ceil(times.length * share) - 1];

/** One client. The near-empty page is read between the others, so that it meets the same noise. */
export async function timeReads(site, only = /./) {
  const [reads, empty] = [[], []];
  for (let warm = 0; warm < 2 * SAMPLES; warm++) await timed(site, NEAR_EMPTY);
  for (const read of (await readsOf(site)).filter(({ name }) => only.test(name))) {
    const first = await timed(site, read.url);
    const times = [];
    const until = performance.now() + SLOW.ms;
    while (times.length < SLOW.samples || (times.length < SAMPLES && performance.now() < until))
      times.push((await timed(site, read.url)).ms);
    empty.push((await timed(site, NEAR_EMPTY)).ms);
    const p95 = percentile(times, 0.95);
    reads.push({ ...read, p95, html: read.kind === 'page' ? String(first.body) : '' });
    const figures = Object.entries({
      first: first.ms,
      median: percentile(times, 0.5),
      p95,
      KB: first.body.length / 1000,
    });
    console.error(read.name.padEnd(48), ...figures.map(([name, value]) => `${name} ${value.toFixed(0).padEnd(6)}`));
  }
  return { reads, empty: percentile(empty, 0.95) };
}

/** Each page's scripts, gzipped; the heaviest page first. Today's browsers skip those marked noModule. */
export async function firstLoadScripts(site, reads) {
  const [sizes, pages] = [new Map(), []];
  for (const { name, html } of reads.filter(({ kind }) => kind === 'page')) {
    const skipped = html.match(/<script[^>]*noModule[^>]*>/i)?.[0] ?? '';
    const scripts = [...new Set(html.match(/\/_next\/static\/[\w/.~-]+\.js/g))].filter((url) => !skipped.includes(url));
    for (const url of scripts.filter((each) => !sizes.has(each)))
      sizes.set(url, gzipSync((await site.send(url)).body).length);
    pages.push({ name, kilobytes: scripts.reduce((sum, url) => sum + sizes.get(url), 0) / 1000 });
  }
  return pages.sort((a, b) => b.kilobytes - a.kilobytes);
}
