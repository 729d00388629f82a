// Installs deck outside the checkout, from a packed tarball and from a git URL of HEAD, and uses it as a newcomer would.
// Arguments: tarball, git; both by default. It runs under the Node that is on PATH.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { fail, ROOT, say } from './support/project.mjs';

const npm = (args, cwd) =>
  execFileSync('npm', [...args, '--no-audit', '--no-fund'], { cwd, stdio: ['ignore', 'ignore', 'inherit'] });

const SOURCES = {
  tarball(dir) {
    npm(['pack', '--loglevel=warn', '--pack-destination', dir], ROOT);
    const file = path.join(
      dir,
      readdirSync(dir).find((name) => name.endsWith('.tgz')),
    );
    const listed = execFileSync('tar', ['-tzf', file], { encoding: 'utf8', maxBuffer: 2 ** 26 });
    assert.doesNotMatch(listed, /\/\.env|deck\.db|\.test\.ts$/m, 'the tarball holds a private file');
    return file;
  },
  git: () => `git+${pathToFileURL(ROOT)}`,
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SOURCES)) {
  if (!Object.hasOwn(SOURCES, name)) fail(`"${name}" is neither tarball nor git.`);
  const dir = realpathSync(mkdtempSync(path.join(tmpdir(), 'deck-install-')));
  try {
    say(`installing from ${name}, on Node ${process.version}`);
    npm(['install', '--global', '--prefix', path.join(dir, 'prefix'), SOURCES[name](dir)], dir);
    await useIt(dir);
    say(`${name}: demo, setup, gate run, bundle and serve work`);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

async function useIt(dir) {
  const [home, shop] = [path.join(dir, 'home'), path.join(dir, 'shop')];
  for (const each of [home, path.join(shop, 'api')]) mkdirSync(each, { recursive: true });
  writeFileSync(
    path.join(home, '.gitconfig'),
    '[user]\nname = Ada\nemail = ada@example.com\n[init]\ndefaultBranch = main\n',
  );
  const env = { HOME: home, PATH: `${path.join(dir, 'prefix', 'bin')}:${process.env.PATH}` };
  const sh = (line, cwd = shop) => execFileSync('bash', ['-ec', line], { cwd, env, encoding: 'utf8' });

  assert.ok(realpathSync(sh('command -v deck').trim()).startsWith(dir), 'another deck answered');
  assert.match(sh('deck demo demo', dir), /SHOP-101/);
  sh('cd api; git init -q; echo true > test.sh; git add .; git commit -qm "T-1 Start"');
  sh('deck setup --packs-root ../packs --create-packs');
  writeFileSync(
    path.join(dir, 'packs/_repos/api/config/gates.yaml'),
    'gates: [{ id: unit, per_repo: bash test.sh }]\n',
  );
  assert.equal(JSON.parse(sh('deck gate run --task T-1 --json')).status, 'passed');

  const server = spawn('deck', ['serve', '--port', '0'], { cwd: shop, env, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(server, 'exit');
  try {
    let origin;
    for await (const line of createInterface({ input: server.stdout })) {
      origin = line.match(/http:\S+(?=\/sign-in)/)?.[0];
      if (origin) break;
    }
    const page = await (await fetch(`${origin}/sign-in`)).text();
    assert.equal((await fetch(origin + page.match(/\/_next\/static\/[^"]+\.js/)[0])).status, 200);
    const { token } = JSON.parse(sh('deck token create --name check --role viewer --json'));
    const bundle = await fetch(`${origin}/api/v1/bundles/T-1`, { headers: { authorization: `Bearer ${token}` } });
    assert.equal((await bundle.json()).verdict.ready, true);
  } finally {
    server.kill();
    await exited;
  }
}
