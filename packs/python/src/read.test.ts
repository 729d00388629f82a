import { expect, onTestFinished, test } from 'vitest';
import { Sandbox } from '@/e2e/support/sandbox';
import { read } from './read';
import { fromPoetry, newestOf } from './versions';

function readFiles(files) {
  const sandbox = new Sandbox(files);
  onTestFinished(() => sandbox.remove());
  return read(sandbox.root, Object.keys(files));
}

const needsOf = ({ needs }) =>
  needs.map(({ name, range, from, dev }) =>
    [name, range, from !== 'registry' && from, dev && 'dev'].filter(Boolean).join(' '),
  );
const commandsOf = ({ gates }) => gates.map(({ command }) => command);

test('a pyproject.toml gives its dependencies, extras, groups and build requirements by their normal names', () => {
  const [found] = readFiles({
    'pyproject.toml': `[build-system]
requires = ["hatchling"]
[project]
name = "Shop_Orders"
version = "0.3.1"
dependencies = ["Shop.Schema[fast] (>= 1.2, < 2) ; python_version > '3.8'", "pay @ git+https://ada:secret@example.com/p.git@v1"]
[project.optional-dependencies]
all = ["shop-orders[pdf]"]
pdf = ["paper~=0.4.1"]
[dependency-groups]
lint = ["ruff"]
dev = [{ include-group = "lint" }, "pytest"]
`,
    'docs/requirements.txt': 'sphinx\n',
    'docs/conf.py': '',
    'tests/test_orders.py': '',
    'tests/fixtures/sample/pyproject.toml': '[project]\nname = "sample"\n',
  }).packages;
  expect(found).toMatchObject({ name: 'shop-orders', version: '0.3.1', series: [0, 3], dir: '.', root: '.' });
  expect(needsOf(found)).toEqual([
    'shop-schema >=1.2,<2',
    'pay git+https://example.com/p.git@v1',
    'paper ~=0.4.1',
    ...['ruff dev', 'pytest dev', 'hatchling dev', 'sphinx dev'],
  ]);
  expect(commandsOf(found)).toEqual(['python3 -m ruff check .', 'python3 -m pytest']);
});

test('a uv workspace is the root of its members, which inherit its sources', () => {
  const project = (name, ...needs) => `[project]\nname = "${name}"\ndependencies = ${JSON.stringify(needs)}\n`;
  const { packages } = readFiles({
    'pyproject.toml': `[dependency-groups]\ntest = ["pytest"]
[tool.uv.workspace]\nmembers = ["libs/*", "./examples/"]\nexclude = ["libs/old"]
[tool.uv.sources]\nCore = { workspace = true }\npay = { path = "../pay" }\n`,
    'libs/core/pyproject.toml': project('core'),
    'libs/web/pyproject.toml': project('web', 'core', 'pay'),
    'libs/web/tests/test_web.py': '',
    'libs/old/pyproject.toml': project('old', 'core<1'),
    'examples/pyproject.toml': project('examples'),
  });
  expect(packages.map((each) => [each.dir, each.root, each.is_workspace, ...needsOf(each)])).toEqual([
    ['.', '.', true, 'pytest dev'],
    ['examples', '.', false],
    ['libs/core', '.', false],
    ['libs/old', 'libs/old', false, 'core <1'],
    ['libs/web', '.', false, 'core workspace', 'pay folder'],
  ]);
  expect(commandsOf(packages[4])).toEqual(['uv run --all-packages --group test pytest']);
});

test('the dependencies that a plugin of Hatch fills in are read', () => {
  const { packages } = readFiles({
    'pyproject.toml': `[project]\nname = "app"\ndynamic = ["dependencies"]
[tool.hatch.metadata.hooks.versioning]\ndependencies = ["core[cli]=={{ version }}"]\n`,
  });
  expect(needsOf(packages[0])).toEqual(['core']);
});

test("Poetry's tables are read", () => {
  const { packages } = readFiles({
    'app/pyproject.toml': `[tool.poetry]\nname = "app"\nversion = "2.0.0"
[tool.poetry.dependencies]\npython = "^3.9"\nschema = "^1.2"\nlib = { path = "../lib", develop = true }
[tool.poetry.group.test.dependencies]\npytest = "*"\n`,
    'app/app_test.py': '',
  });
  expect(needsOf(packages[0])).toEqual(['schema >=1.2,<2', 'lib workspace', 'pytest dev']);
  expect(commandsOf(packages[0])).toEqual(['poetry run pytest']);
});

test('setup.cfg and setup.py are read, and nothing is run', () => {
  const { packages } = readFiles({
    'a/setup.cfg': `[metadata]\r\nName = A\r\nversion = attr: a.VERSION\r\n[options]\r\ninstall_requires =\r\n  b>=1  # why\r\n\r\n  c; python_version<"3.9"\r\n[options.extras_require]\r\nfast = d\r\n`,
    'b/setup.py': `from setuptools import setup, Extension
raise SystemExit("ran")
NAME = 'b'
BASE = ["c==1.0",  # "not-this"
        'd']
BASE.append("e")
setup(ext_modules=[Extension(name="b.fast")], name=NAME, version="1.1",
      install_requires=BASE + open("requirements.txt").readlines(), extras_require={"test": ["pytest"]})`,
    'b/requirements.txt': 'f\n',
    'b/b/setup.py': 'def setup(): pass\n',
  });
  expect(packages.map((each) => [each.name, each.version, ...needsOf(each)])).toEqual([
    ['a', null, 'b >=1', 'c', 'd'],
    ['b', '1.1', 'c ==1.0', 'd', 'e', 'pytest', 'f'],
  ]);
});

test('a setup.py that computes its name goes by that of its one package', () => {
  const setup = 'from setuptools import setup\nabout = {}\nsetup(name=about["__title__"])';
  const { packages } = readFiles({
    ...{ 'a/setup.py': setup, 'a/src/shop_lib/__init__.py': '', 'a/tests/__init__.py': '' },
    ...{ 'b/setup.py': setup, 'b/one/__init__.py': '', 'b/two/__init__.py': '' },
  });
  expect(packages.map(({ name }) => name)).toEqual(['shop-lib', null]);
});

test('requirements files make a project that has no name', () => {
  const { packages } = readFiles({
    'requirements.txt': Buffer.from('\ufeff-r requirements/base.txt\r\n-c constraints.txt\r\n', 'utf16le'),
    'requirements/base.txt': `--index-url https://example.com/simple
schema==1.0.0 \\\n  --hash=sha256:00\n-e ../Shop_Pay\n-e git+https://example.com/x.git@main#egg=Mail\n-e ./lib[fast]\n`,
    'constraints.txt': 'other==1\n',
    'manage.py': '',
    'lib/pyproject.toml': '[project]\nname = "shop-lib"\n',
  });
  expect(packages[0]).toMatchObject({ name: null, manifest: 'requirements.txt' });
  expect(needsOf(packages[0])).toEqual([
    ...['schema ==1.0.0 dev', 'shop-pay folder dev'],
    ...['mail git+https://example.com/x.git@main#egg=Mail dev', 'shop-lib workspace dev'],
  ]);
});

test('a broken manifest is named, and hides no other', () => {
  const { packages, problems } = readFiles({
    'a/pyproject.toml': '[project]\nname = "a\n',
    'b/pyproject.toml': '[project]\nname = "b"\ndependencies = "a"\n',
    'c/pyproject.toml': '\ufeff[project]\nname = "c"\n',
    'd/pyproject.toml': '[tool.ruff]\n',
  });
  expect(packages.map(({ name }) => name)).toEqual(['c']);
  expect(problems).toMatchObject([
    { file: 'a/pyproject.toml', line: 2 },
    { file: 'b/pyproject.toml', message: expect.stringContaining('project.dependencies') },
  ]);
});

test.each([
  ['>=1', null],
  ['==1.4.*', [1]],
  ['~=0.3.1', [0, 3]],
  ['~=0.3', [0]],
  ['>=1,<3', [2]],
  ['<2.5', [2]],
  ['<1,<0.4', [0, 3]],
  ['==2024.1', null],
  [fromPoetry('^0.2.3'), [0, 2]],
  [fromPoetry('^1 || ^2'), null],
])('the newest series of "%s" is %j', (range, series) => expect(newestOf(range)).toEqual(series));
