// The parts that time the command line. Each returns its rows.
import { deepStrictEqual, equal, match } from 'node:assert/strict';
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { DECK, inTurns, ratioRow, row, run } from './measure.mjs';
import { descriptorOf, makeMonorepo, packsFor, unitName, widestUnit } from './monorepo.mjs';
import { withPeers } from './peers.mjs';

const LAYER = 'collection/_workspaces/bench/default';
const deckIn =
  (at) =>
  (...args) =>
    run([...DECK, ...args], at);

export function impact(bench) {
  const at = makeMonorepo(bench, 'impact', { units: 1000 });
  const [deck, unit] = [deckIn(at), widestUnit(1000)];
  return withPeers(bench, at, ({ turbo, nativeTurbo, nx }) => {
    const ls = ['ls', `--filter=...${unit}`, '--output=json'];
    const ask = {
      deck: () => JSON.parse(deck('impact', unit, '--json')).order,
      turbo: () => JSON.parse(turbo(...ls)).packages.items.map(({ name }) => name),
      native: () => JSON.parse(nativeTurbo(...ls)).packages.items.map(({ name }) => name),
      nx: () => JSON.parse(nx('show', 'projects', '--affected', `--files=packages/${unit}/index.js`, '--json')),
    };
    const answer = ask.deck().sort();
    for (const each of Object.values(ask)) deepStrictEqual(each().sort(), answer);
    const warm = inTurns(15, ask);
    const edit = (round) => appendFileSync(descriptorOf(at.cwd), `# edit ${round}\n`);
    const cold = inTurns(7, { deck: { before: edit, work: ask.deck }, turbo: ask.turbo });
    const work = `\`impact\`, 1,000 units, ${answer.length} reached`;
    return [
      ratioRow(work, warm.deck, '`turbo ls`', warm.turbo, 0.6),
      ratioRow(work, warm.deck, '`nx show projects`', warm.nx, 0.2),
      ratioRow(work, warm.deck, "turbo's native binary", warm.native),
      ratioRow('`impact`, first call after an edit', cold.deck, '`turbo ls`', cold.turbo),
    ];
  });
}

export function start(bench) {
  const at = makeMonorepo(bench, 'start', { units: 200, tasks: 2000, more: packsFor(20) });
  const deck = deckIn(at);
  const input = JSON.stringify({ session_id: 'bench', cost: { total_cost_usd: 1 } });
  const { node, ...times } = inTurns(31, {
    node: () => run([process.execPath, '-e', '0'], at),
    'toggle get': () => deck('toggle', 'get', 'gate_level'),
    path: () => deck('path', unitName(1)),
    statusline: () => match(run([...DECK, 'statusline'], { ...at, input }), /gate_level build/),
  });
  return Object.entries(times).map(([name, time]) =>
    ratioRow(`\`${name}\`, 200 units`, time, '`node -e 0`', node, 2.5),
  );
}

export function gates(bench) {
  const at = makeMonorepo(bench, 'gates', { units: 100 });
  const deck = deckIn(at);
  const gateRun = (task, ...flags) => deck('gate', 'run', '--task', task, ...flags);
  const full = inTurns(9, {
    deck: (round) => gateRun(`full-${round}`),
    loop: () => run(['bash', '-c', 'for i in {1..100}; do bash -c true; done'], at),
  });
  const executed = (...flags) =>
    JSON.parse(gateRun('stale', '--json', ...flags)).gates[0].cells.filter(({ status }) => status === 'passed').length;
  deepStrictEqual([executed(), executed('--stale')], [100, 0]);
  const stale = withPeers(bench, at, ({ nx }) => {
    const runMany = () => nx('run-many', '-t', 'noop', '--output-style=static');
    runMany();
    return inTurns(7, {
      deck: () => gateRun('stale', '--stale'),
      nx: () => match(runMany(), /100\/100|100 out of 100/),
    });
  });
  return [
    ratioRow('`gate run`, a no-op over 100 units', full.deck, 'a loop of 100 `bash -c true`', full.loop, 6),
    ratioRow('`gate run --stale`, nothing stale', stale.deck, "nx's full cache hit", stale.nx, 0.5),
  ];
}

export function scaling(bench) {
  const commandsAt = (units) => {
    // The run is not timed, and would start one build step for each package.
    const withoutBuilds = {
      [`${LAYER}/config/ecosystems.yaml`]: "ecosystems: [{ id: npm, overrides: true, build: '' }]\n",
    };
    const more = { ...packsFor(units / 10), ...withoutBuilds };
    const at = makeMonorepo(bench, `scaling-${units}`, { units, tasks: units * 10, more });
    const deck = deckIn(at);
    deck('gate', 'run', '--task', 'all');
    deck('waive', 'weakened:ecosystem:npm', '--task', 'all', '--why', 'Nothing here is built.');
    return {
      'board plan': () => deck('board', 'plan'),
      bundle: () => deck('bundle', '--task', 'all'),
      doctor: () => deck('doctor'),
      mount: {
        before: (round) => round > 0 && deck('unmount', '--task', 'all'),
        work: () => deck('mount', '--task', 'all'),
      },
    };
  };
  const [usual, large] = [commandsAt(200), commandsAt(2000)];
  return Object.keys(usual).map((name) => {
    const times = inTurns(3, { usual: usual[name], large: large[name] });
    return ratioRow(`\`${name}\`, 2,000 units and 20,000 tasks`, times.large, 'a tenth of that', times.usual, 12);
  });
}

export function memory(bench) {
  const MOST_MB = 200;
  const gate = 'gates:\n  - { id: loud, once: "yes a line of a long build log | head -c 1000000000" }\n';
  const at = makeMonorepo(bench, 'memory', { units: 100, more: { [`${LAYER}/config/gates.yaml`]: gate } });
  const report = path.join(bench.dir, 'peak');
  // With a secret to look for, every byte goes through the mask.
  const env = { ...at.env, BENCH_TOKEN: 'not-a-real-secret' };
  const printed = run(['time', '-o', report, '-f', '%M', ...DECK, 'gate', 'run', '--json'], { ...at, env });
  equal(JSON.parse(printed).status, 'passed');
  rmSync(at.cwd, { recursive: true });
  const peak = Math.round((Number(readFileSync(report, 'utf8')) * 1024) / 1e6);
  const work = 'peak memory of `gate run`, 1 GB printed';
  return [row(work, `${peak} MB`, `under ${MOST_MB} MB`, peak < MOST_MB)];
}
