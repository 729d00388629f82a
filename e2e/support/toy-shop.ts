import { cpSync } from 'node:fs';
import { stringify } from 'yaml';
import { BRANCH, clonedShop, inFolder, LAYER } from './cloned-shop';

// "toy" is an ecosystem that only this pack knows. A package is toy.json and main.sh, and is installed into deps/.
const SCRIPT = `
const fs = require('node:fs');
const path = require('node:path');
const request = JSON.parse(fs.readFileSync(process.env.DECK_REQUEST, 'utf8'));
const answer = (value) => fs.writeFileSync(process.env.DECK_ANSWER, JSON.stringify(value));
const manifest = (dir) => JSON.parse(fs.readFileSync(path.join(dir, 'toy.json'), 'utf8'));
const fail = (why) => { console.log(why); process.exit(1); };
const main = (dir) => fs.readFileSync(path.join(dir, 'main.sh'), 'utf8');
const step = process.argv[2];
fs.appendFileSync(process.env.TOY_STEPS, step + ' ' + path.basename(process.cwd()) + '\\n');
function install(dir) {
  for (const [name, version] of Object.entries(manifest(dir).needs ?? {})) {
    if (version === 'beside') { fs.mkdirSync('deps', { recursive: true }); fs.symlinkSync('../../' + name, 'deps/' + name); continue; }
    const published = path.join(process.env.TOY_REGISTRY, name + '-' + version);
    if (!fs.existsSync(published) && request.links.some((link) => link.name === name)) continue;
    if (!fs.existsSync(published)) fail(name + ' ' + version + ' is not published');
    fs.cpSync(published, 'deps/' + name, { recursive: true });
    install(published);
  }
}
if (step === 'read') {
  const found = { packages: [], problems: [] };
  for (const file of request.files.filter((each) => path.basename(each) === 'toy.json')) {
    const dir = path.dirname(file);
    try {
      const { name, version, needs = {}, dev = [] } = manifest(dir);
      const list = Object.entries(needs).map(([name, range]) => ({ name, range, dev: dev.includes(name), newest: [parseInt(range) || 0], from: range === 'beside' ? 'workspace' : 'registry' }));
      found.packages.push({ name, version, series: [parseInt(version)], dir, root: dir, manifest: file, needs: list });
    } catch {
      found.problems.push({ file, message: 'it is not JSON' });
    }
  }
  answer(found);
}
if (step === 'prepare') install('.');
if (step === 'build' && request.out) for (const file of ['main.sh', 'toy.json']) fs.cpSync(file, path.join(request.out, file));
if (step === 'build' && fs.existsSync('pack.sh')) require('node:child_process').execSync('bash -e pack.sh', { env: { ...process.env, OUT: request.out } });
if (step === 'link') for (const { name, out } of request.links) fs.cpSync(out, 'deps/' + name, { recursive: true });
if (step === 'prove') {
  for (const { name, out } of request.links) if (main(out) !== main('deps/' + name)) fail('deps/' + name + ' is another version');
  answer({ proofs: Object.fromEntries(request.links.map(({ name }) => [name, 'deps/' + name + '/main.sh is the same'])) });
}
`;

const step = (name) => [name, `node "\${pack.dir}/bin/toy.cjs" ${name}`];
export const TOY = {
  ...{ id: 'toy', manifests: ['toy.json'], keep: ['deps/'], installed: ['deps'], versions: 'echo toy 1.0' },
  ...Object.fromEntries(['read', 'prepare', 'build', 'link', 'prove'].map(step)),
};
export const ECOSYSTEMS = `packs/${LAYER}/config/ecosystems.yaml`;
export const TEST = { id: 'test', from_level: 'build', per_repo: 'bash -e test.sh', outputs: [] };
export const toyManifest = (name, version, needs = {}) => ({ 'toy.json': JSON.stringify({ name, version, needs }) });

const toyPackage = (name, needs, main, test) =>
  inFolder(name, {
    ...toyManifest(name, '1', needs),
    '.gitignore': 'deps/\n.env\nlocal.sh\n',
    'main.sh': `${main}\n`,
    'test.sh': `. ./main.sh\n${test}\n`,
  });

/** lib's own test passes with this, and so does that of api, which hands lib on without calling it. */
export const RENAME = { 'main.sh': 'add_up() { echo 3; }\n', 'test.sh': '. ./main.sh\nadd_up\n' };
export const ADAPTED = { 'main.sh': '. deps/api/main.sh\ncheckout() { add_up; }\n' };

/** lib → api → web in the ecosystem "toy", each published as version 1 and installed in its consumers. */
export function toyShop({ files = {}, ...options } = {}) {
  const box = clonedShop({
    repos: { lib: { path: 'lib', impacts: ['api'] }, api: { path: 'api', impacts: ['web'] }, web: { path: 'web' } },
    gates: [TEST],
    files: {
      [ECOSYSTEMS]: stringify({ ecosystems: [TOY] }),
      // A toy's test.sh is its test, which changes with the code.
      [`packs/${LAYER}/config/patterns.yaml`]: stringify({ commands: [{ id: 'toy', products: '^test\\.sh$' }] }),
      [`packs/${LAYER}/bin/toy.cjs`]: SCRIPT,
      ...toyPackage('lib', {}, 'total() { echo 3; }', 'total'),
      ...toyPackage('api', { lib: '1' }, '. deps/lib/main.sh\nserve() { :; }', 'serve'),
      ...toyPackage('web', { api: '1' }, '. deps/api/main.sh\ncheckout() { total; }', 'checkout'),
      ...files,
    },
    ...options,
  });
  Object.assign(box.vars, { TOY_REGISTRY: box.path('../registry'), TOY_STEPS: box.path('../steps') });
  const copy = (name, to) => {
    for (const file of ['main.sh', 'toy.json']) cpSync(box.path(`${name}/${file}`), box.path(`${to}/${file}`));
  };
  const release = (name, version) => copy(name, `../registry/${name}-${version}`);
  for (const name of ['lib', 'api']) release(name, '1');
  for (const [name, consumer] of [
    ['lib', 'api'],
    ['lib', 'web'],
    ['api', 'web'],
  ])
    copy(name, `${consumer}/deps/${name}`);
  box.write({ '../steps': '' });
  return Object.assign(box, {
    release,
    /** Commits on the task's branch. */
    work(dir, changes) {
      if (box.git(dir, 'branch', '--show-current') !== BRANCH) box.git(dir, 'switch', '-qc', BRANCH);
      box.change(dir, 'T-1 Change it', changes);
    },
    /** The ecosystem's steps since the last call, apart from readings. */
    steps() {
      const lines = box.read('../steps').split('\n');
      box.write({ '../steps': '' });
      return lines.filter((line) => line && !line.startsWith('read '));
    },
  });
}
