// The parts that measure the stage, and how few checks run. Both set their workspace up as a user would.
import { equal } from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { DECK, inTurns, row, run, seeded, write } from './measure.mjs';
import { edgesOf, unitName } from './monorepo.mjs';
import { withPeers } from './peers.mjs';

/** Commands in one folder, with a home of their own and this machine's npm registry. */
function toolsIn({ dir, env }, name) {
  const registry = execFileSync('npm', ['config', 'get', 'registry'], { encoding: 'utf8' }).trim();
  const npm = { npm_config_registry: registry, npm_config_audit: 'false', npm_config_update_notifier: 'false' };
  const at = { cwd: path.join(dir, name), env: { ...env, ...npm, DECK_HOME_STATE: path.join(dir, `${name}-state`) } };
  const inFolder = (folder, ...command) => run(command, { ...at, cwd: path.join(at.cwd, folder) });
  const commit = (folder, message) => {
    inFolder(folder, 'git', 'add', '-A');
    inFolder(folder, 'git', 'commit', '-qm', message);
  };
  const deck = (...args) => run([...DECK, ...args], at);
  const setUp = () => {
    deck('setup', '--packs-root', `../${name}-packs`);
    deck('discover', '--write');
    commit(`../${name}-packs`, 'Add what the manifests show');
  };
  return { at, inFolder, commit, deck, setUp, file: (...parts) => path.join(at.cwd, ...parts) };
}

const CHAIN = ['lib', 'api', 'web'];

/** lib → api → web, each a repository that has the one before it installed from a git tag. */
function makeChain(bench, name) {
  const tools = toolsIn(bench, name);
  const { inFolder, commit, file } = tools;
  for (const [index, repo] of CHAIN.entries()) {
    const used = CHAIN[index - 1];
    const dependencies = used ? { [used]: `git+file://${file(used)}#v1` } : {};
    write(file(repo, 'package.json'), {
      name: repo,
      version: '1.0.0',
      scripts: { test: 'node index.js' },
      dependencies,
    });
    write(file(repo, 'index.js'), used ? `module.exports = require('${used}');\n` : 'module.exports = 1;\n');
    write(file(repo, '.gitignore'), 'node_modules\n');
    inFolder(repo, 'git', 'init', '-q', '-b', 'main');
    inFolder(repo, 'npm', 'install');
    commit(repo, 'Start');
    inFolder(repo, 'git', 'tag', 'v1');
  }
  tools.setUp();
  return tools;
}

export function stage(bench) {
  const [plain, linked, edited] = ['plain', 'linked', 'edited'].map((name) => makeChain(bench, name));
  const edit = ({ file, commit }, round) => {
    appendFileSync(file('lib/index.js'), `// ${round}\n`);
    commit('lib', 'T-1 Edit');
  };
  for (const each of [linked, edited]) {
    each.inFolder('lib', 'git', 'switch', '-qc', 'T-1');
    edit(each, 'first');
  }
  const gateRun = ({ deck }, isStaged, ...flags) => {
    const { staged, counts } = JSON.parse(deck('gate', 'run', '--task', 'T-1', '--repos', 'lib', '--json', ...flags));
    equal(`${Boolean(staged)} ${counts.passed}`, `${isStaged} ${CHAIN.length}`);
  };
  const { inPlace, ...times } = inTurns(7, {
    inPlace: () => gateRun(plain, false),
    'with `--clean`': () => gateRun(plain, true, '--clean'),
    linked: () => gateRun(linked, true),
    'linked, after an edit upstream': { before: (round) => edit(edited, round), work: () => gateRun(edited, true) },
  });
  const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`;
  return Object.entries(times).map(([how, time]) => {
    const more = (time - inPlace) / CHAIN.length;
    const measured = `${seconds(more)} more for each: ${seconds(time)} beside ${seconds(inPlace)} in place`;
    return row(`a second run on the stage, 3 npm repositories, ${how}`, measured, '1 s more for each', more <= 1000);
  });
}

const UNITS = 20;
/** Versions that the history moves through. One package uses the first, and the root has the second. */
const BUMPS = { ms: ['2.0.0', '2.1.0', '2.1.1', '2.1.2'], 'is-number': ['5.0.0', '6.0.0', '7.0.0'] };
const KINDS = { source: 24, 'source and a changeset': 6, 'package docs': 10, 'root docs': 5, lockfile: 5 };

/** A monorepo whose scripts note each time that they run, and its history. Each commit knows whose tests it calls for. */
function makeHistory(bench, log) {
  const tools = toolsIn(bench, 'history');
  const { inFolder, commit, file } = tools;
  const [impacts, below] = [edgesOf(UNITS, 1.5), seeded(3)];
  const names = impacts.map((_, index) => unitName(index));
  const user = UNITS / 2;
  for (const [index, name] of names.entries()) {
    const used = names.filter((_, from) => impacts[from].includes(index)).map((other) => [other, '*']);
    const note = (script) => `node ../../note.cjs ${script}@${name}`;
    write(file('packages', name, 'package.json'), {
      ...{ name, version: '1.0.0', scripts: { build: note('build'), test: note('test') } },
      dependencies: { ...Object.fromEntries(used), ...(index === user && { ms: BUMPS.ms[0] }) },
    });
    for (const each of ['index.js', 'README.md']) write(file('packages', name, each), '\n');
  }
  const devDependencies = { 'is-number': BUMPS['is-number'][0] };
  write(file('package.json'), {
    name: 'bench',
    private: true,
    packageManager: 'npm@10.8.2',
    workspaces: ['packages/*'],
    devDependencies,
  });
  const tasks = { build: { dependsOn: ['^build'] }, test: { dependsOn: ['build'] } };
  write(file('turbo.json'), { tasks });
  const targetDefaults = Object.fromEntries(
    Object.entries(tasks).map(([name, task]) => [name, { ...task, cache: true }]),
  );
  write(file('nx.json'), { analytics: false, neverConnectToCloud: true, targetDefaults });
  write(file('note.cjs'), `require('fs').appendFileSync(${JSON.stringify(log)}, process.argv[2] + '\\n');\n`);
  write(file('.gitignore'), 'node_modules\n.nx\n.turbo\n');
  write(file('README.md'), '\n');
  const lock = (...args) => inFolder('.', 'npm', 'install', '--package-lock-only', '--save-exact', ...args);
  inFolder('.', 'git', 'init', '-q', '-b', 'main');
  lock();
  commit('.', 'Start');
  inFolder('.', 'git', 'switch', '-q', '--detach');

  const reachOf = (start) => {
    const reached = new Set([start]);
    for (const from of reached) for (const to of impacts[from]) reached.add(to);
    return [...reached].map((index) => names[index]);
  };
  const bumps = Object.entries(BUMPS).flatMap(([name, versions]) =>
    versions.slice(1).map((version) => [name, version]),
  );
  const kinds = Object.entries(KINDS).flatMap(([kind, count]) => Array(count).fill(kind));
  const commits = Array.from({ length: kinds.length }, (_, step) => {
    const [[kind], unit] = [kinds.splice(below(kinds.length), 1), below(UNITS)];
    const append = (...parts) => appendFileSync(file(...parts), `// ${step}\n`);
    let due = kind.startsWith('source') ? reachOf(unit) : [];
    if (kind.startsWith('source')) append('packages', names[unit], 'index.js');
    if (kind.endsWith('changeset')) write(file('.changeset', `note-${step}.md`), 'A note.\n');
    if (kind.endsWith('docs')) append(...(kind === 'root docs' ? [] : ['packages', names[unit]]), 'README.md');
    if (kind === 'lockfile') {
      const [name, version] = bumps.shift();
      lock(`${name}@${version}`, ...(name === 'ms' ? ['-w', names[user]] : ['-D']));
      due = name === 'ms' ? reachOf(user) : names;
    }
    commit('.', `Step ${step}`);
    return { kind, due, sha: inFolder('.', 'git', 'rev-parse', 'HEAD').trim() };
  });
  inFolder('.', 'git', 'switch', '-q', 'main');
  return { ...tools, commits };
}

export function history(bench) {
  const log = path.join(bench.dir, 'executed');
  const { at, commits, deck, inFolder, setUp } = makeHistory(bench, log);
  /** After one run over everything, which does not count. `each` may say how many of its scripts were checks. */
  const play = (first, each) => {
    first();
    const total = { checks: 0, missed: 0, builds: 0, byKind: {} };
    for (const [step, { kind, due, sha }] of commits.entries()) {
      write(log, '');
      const reported = each(sha, step);
      const scripts = readFileSync(log, 'utf8').split('\n').filter(Boolean);
      const checks = reported ?? scripts.length;
      total.checks += checks;
      total.builds += scripts.length - checks;
      total.missed += due.filter((name) => !scripts.includes(`test@${name}`)).length;
      total.byKind[kind] = (total.byKind[kind] ?? 0) + checks;
    }
    return total;
  };
  const peer = (name, command) => {
    const cwd = path.join(bench.dir, `history-${name}`);
    inFolder('.', 'git', 'clone', '-q', '.', cwd);
    return withPeers(bench, { ...at, cwd }, (tools) => {
      const everything = () => tools[name](...command);
      return play(everything, (sha) => {
        run(['git', 'switch', '-q', '--detach', sha], { ...at, cwd });
        everything();
      });
    });
  };
  // Before deck, which moves main.
  const turbo = peer('turbo', ['run', 'build', 'test']);
  const nx = peer('nx', ['run-many', '-t', 'build', 'test', '--output-style=static']);
  setUp();
  const own = play(
    () => deck('gate', 'run', '--task', 'start'),
    (sha, step) => {
      inFolder('.', 'git', 'switch', '-qc', `T-${step}`, sha);
      const { counts } = JSON.parse(deck('gate', 'run', '--task', `T-${step}`, '--stale', '--json'));
      deck('bundle', '--task', `T-${step}`);
      inFolder('.', 'git', 'branch', '-f', 'main', sha);
      return counts.passed;
    },
  );
  console.error({ deck: own, turbo, nx });
  const work = `checks executed over ${commits.length} commits, ${UNITS} packages`;
  const tally = ({ checks, missed }) => `${checks}, ${missed} missed`;
  const isMet = own.missed === 0 && own.checks <= Math.min(turbo.checks, nx.checks);
  return [
    row(work, `${tally(own)}; turbo: ${tally(turbo)}; nx: ${tally(nx)}`, 'no more than either, none missed', isMet),
    row('builds of upstreams on the stage, beside those checks', String(own.builds), 'none'),
  ];
}
