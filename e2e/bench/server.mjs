// node e2e/bench/server.mjs [reads] [tenfold] [load] [log]: the server's rows of the benchmark, after `npm run build`.
// The rows go to stdout, and the time of every read to stderr.
import { rmSync } from 'node:fs';
import { openHugeLog, sendWhileReading } from './server/load.mjs';
import { firstLoadScripts, timeReads } from './server/reads.mjs';
import { serveRecords } from './server/site.mjs';

const asked = process.argv.slice(2);
const wants = (part) => asked.length === 0 || asked.includes(part);
const row = (work, measured, target, isMet) =>
  console.log(`| ${work} | ${measured} | ${target} | ${isMet ? 'met' : '**missed**'} |`);
const ms = (time) => `${time.toFixed(time < 10 ? 1 : 0)} ms`;

/** A row for pages and one for the API, which name every read that is past the target. */
function ratioRows(size, reads, ratioOf, most, target) {
  for (const kind of ['page', 'API read']) {
    const sorted = reads.filter((read) => read.kind === kind).sort((a, b) => ratioOf(b) - ratioOf(a));
    if (sorted.length === 0) throw new Error(`No ${kind} was timed.`);
    const past = sorted.filter((read) => ratioOf(read) > most);
    const named = (past.length > 0 ? past : sorted.slice(0, 1)).map(
      (read) => `\`${read.name}\` ${ratioOf(read).toFixed(1)} × (${ms(read.p95)})`,
    );
    const measured = `${sorted.length - past.length} of ${sorted.length} within; ${past.length > 0 ? 'past it' : 'slowest'}: ${named.join(', ')}`;
    row(`every ${kind} at ${size}, p95`, measured, target, past.length === 0);
  }
}

async function withSite(scale, work) {
  const site = await serveRecords(scale);
  try {
    return await work(site);
  } finally {
    await site.stop();
    rmSync(site.home, { recursive: true, force: true });
  }
}

const usual = await withSite(1, async (site) => {
  const timed = wants('reads') || wants('tenfold') ? await timeReads(site) : null;
  if (timed) {
    const { reads, empty } = timed;
    ratioRows('the usual size', reads, ({ p95 }) => p95 / empty, 5, `5 × a near-empty page (${ms(empty)})`);
    const [{ name, kilobytes }] = await firstLoadScripts(site, reads);
    row(
      'first-load JavaScript',
      `at most ${kilobytes.toFixed(0)} KB, on \`${name}\``,
      'under 200 KB gzipped',
      kilobytes < 200,
    );
  }
  if (wants('load')) {
    const { rate, errors, lost, pages, megabytes } = await sendWhileReading(site);
    const measured = `${rate.toFixed(0)} runs a second and ${pages} pages, ${errors} errors, ${lost} lost, ${megabytes.toFixed(0)} MB`;
    const isMet = rate >= 100 && errors + lost === 0 && megabytes < 400;
    row(
      '50 clients send runs while 10 read pages, for a minute',
      measured,
      'no error, none lost, 100 a second, under 400 MB',
      isMet,
    );
  }
  if (wants('log')) {
    const time = await openHugeLog(site);
    row('the page of a gate that printed 1 GB, first open', ms(time), 'at once (under 500 ms)', time < 500);
  }
  return timed;
});

if (wants('tenfold')) {
  const before = new Map(usual.reads.map(({ name, p95 }) => [name, p95]));
  const { reads } = await withSite(10, timeReads);
  ratioRows(
    'ten times the size',
    reads,
    ({ name, p95 }) => p95 / before.get(name),
    3,
    '3 × its time at the usual size',
  );
}
