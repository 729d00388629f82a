import { expect, onTestFinished, test } from 'vitest';
import { Sandbox } from '@/e2e/support/sandbox';
import { selectAll } from './selection';
import { versionWithin } from './versions';

function selectIn(files) {
  const sandbox = new Sandbox(files);
  onTestFinished(() => sandbox.remove());
  return selectAll(sandbox.root, { packages: [], links: [], store: '' })[0];
}

test('the requirements files for development are installed, and the one that brings pytest', () => {
  const names = ['requirements.txt', 'dev-requirements.txt', 'requirements/test.txt', 'requirements-gpu.txt'];
  const files = { ...Object.fromEntries(names.map((name) => [name, 'some\n'])), 'requirements/local.txt': 'pytest\n' };
  expect(selectIn({ ...files, 'docs/requirements.txt': 'sphinx\n' }).files).toEqual([
    ...['dev-requirements.txt', 'requirements.txt', 'requirements/local.txt', 'requirements/test.txt'],
  ]);
  expect(selectIn({ 'requirements/prod.txt': 'some\n' }).files).toEqual(['requirements/prod.txt']);
});

test("so are the extras and groups for development, and uv's default groups", () => {
  const pyproject = `[project]\nname = "app"\n[project.optional-dependencies]\ngpu = ["a"]\ntests = ["app[pdf]"]\npdf = ["b"]
[dependency-groups]\ndocs = ["c"]\nlint = ["d"]\nhooks = ["e"]\n[tool.uv]\ndefault-groups = ["hooks"]\n`;
  expect(selectIn({ 'pyproject.toml': pyproject })).toMatchObject({
    extras: ['tests', 'pdf'],
    groups: ['lint', 'hooks'],
  });
});

test('what a linked project takes from a folder is installed, since no index has it', () => {
  const project = (name, next) => ({
    [`${name}/pyproject.toml`]: `[project]\nname = "${name}"\n${
      next ? `dependencies = ["${next}"]\n[tool.uv.sources]\n${next} = { path = "../${next}" }` : ''
    }`,
  });
  const sandbox = new Sandbox({ ...project('app', 'lib'), ...project('lib', 'core'), ...project('core') });
  onTestFinished(() => sandbox.remove());
  const links = [{ name: 'lib', dir: sandbox.path('lib') }];
  const selected = selectAll(sandbox.path('app'), { packages: [], links, store: '' });
  expect(selected.map(({ project }) => project.name)).toEqual(['app', 'core']);
});

test.each([
  [['>=1'], '2.0.0', '2.0.0'],
  [['>=1.2,<2', '!=1.1'], '2.0.0', '1.2'],
  [['~=1.4.1'], '1.5.0', '1.4.1'],
  [['==1.*'], '2.0', '1'],
  [['>=2.0'], '2.0.dev1', '2.0'],
])('a consumer that asks for %j gets %s as %s', (ranges, built, label) =>
  expect(versionWithin(ranges, built)).toBe(label),
);
