import { describe, expect, test } from 'vitest';
import { changesIn, edit, kindsIn } from '@/e2e/support/check-changes';

const CODE = { 'src/price.js': '', 'src/price.test.js': '', 'tests/test_price.py': '', 'shop/price.py': '' };

const ESLINT = `import js from '@eslint/js';

export default [
  js.configs.recommended,
  { ignores: ['dist/'] },
  {
    rules: {
      'no-unused-vars': ['error', { args: 'none' }],
      eqeqeq: 'warn', // For now.
    },
  },
];
`;
const JEST = `module.exports = {
  testTimeout: 5000,
  coverageThreshold: { global: { lines: 80 } },
};
`;
const VITE = `export default defineConfig({\n  build: { target: 'es2020' },\n  test: {\n    include: ['src/**'],\n  },\n});\n`;
const TSCONFIG =
  '{\n  // Ours.\n  "compilerOptions": { "strict": true, "target": "es2020" },\n  "include": ["src"],\n}\n';
const MANIFEST = '{\n  "version": "1.0.0",\n  "devDependencies": { "jest": "29" },\n  "jest": { "verbose": true }\n}\n';
const PYPROJECT = `[project]
version = "1.0"

[tool.pytest.ini_options]
addopts = "-q --strict-markers --cov-fail-under=90"

[tool.coverage.report]
fail_under = 90

[tool.ruff.lint]
select = ["E", "F"]
ignore = ["E501"]

[tool.mypy]
strict = true
`;
const SETUP = '[metadata]\nversion = 1.0\n\n[flake8]\nignore =\n    E501,\n    W503\n';
const TOX = '[testenv]\ndeps = pytest\ncommands =\n    pytest {posargs}\n';
const CARGO = '[package]\nversion = "1.0.0"\n\n[lints.clippy]\nall = "deny"\n\n[lib]\nname = "a"\n';
const POM = `<project>
  <artifactId>shop</artifactId>
  <version>1.0</version>
  <properties>
  </properties>
  <build><plugins><plugin>
    <artifactId>maven-surefire-plugin</artifactId>
    <version>3.1</version>
    <configuration>
    </configuration>
  </plugin></plugins></build>
</project>
`;
const WORKFLOW = `on:
  pull_request:
jobs:
  test:
    strategy:
      matrix:
        node: [18, 20]
        os: [ubuntu-latest, windows-latest]
    steps:
      - uses: actions/checkout@v4
      - run: npm ci
      - name: Test
        run: npm test
      - uses: codecov/codecov-action@v4
`;
const RELEASE = 'on:\n  push:\n    tags: [v*]\njobs:\n  release:\n    steps:\n      - run: npm test && npm publish\n';
const GITLAB = 'test:\n  image: node:20\n  script:\n    - npm test\n';

const FILES = {
  '.eslintignore': [
    ['a source file', ['dist\n', 'dist\nsrc/price.js\n'], 'config'],
    ['a new file', [null, 'price.*\n'], 'config'],
    ['a folder', [null, 'src/\n'], 'config'],
    ['everything', [null, '*\n'], 'config'],
    ['an exception goes', ['src/*\n!src/price.js\n', 'src/*\n'], 'config'],
    ['what is not committed', ['dist\n', 'dist\ncoverage/\n'], '(edit)'],
    ['an entry goes', ['dist\nsrc\n', 'dist\n'], '(edit)'],
    ['a comment', ['dist\n', '# Built.\ndist\n'], ''],
  ],
  '.gitignore': [
    ['committed code', ['', '/shop/price.py\n'], 'config'],
    ['anything else', ['', '*.log\n'], ''],
  ],
  'eslint.config.js': [
    ['ignores', edit(ESLINT, "'dist/'", "'dist/', 'src/price.js'"), 'config'],
    ['globalIgnores', edit(ESLINT, '  js.', "  globalIgnores(['src/**']),\n  js."), 'config'],
    ['a rule is off', edit(ESLINT, "'warn'", "'off'"), 'config'],
    ['a rule only warns', edit(ESLINT, "'error'", "'warn'"), 'config'],
    ['a rule goes', edit(ESLINT, /.*no-unused.*\n/, ''), 'config'],
    ['a preset goes', edit(ESLINT, /.*recommended.*\n/, ''), 'config'],
    ['the file goes', [ESLINT, null], 'config'],
    ['a stricter rule', edit(ESLINT, "'warn'", "'error'"), '(edit)'],
    ['a new rule', edit(ESLINT, 'eqeqeq', "curly: 'error',\n      eqeqeq"), '(edit)'],
    ['output is ignored', edit(ESLINT, "'dist/'", "'dist/', '**/coverage/**'"), '(edit)'],
    ['formatting', edit(ESLINT.replace('For now', 'Ours'), "['dist/']", '[\n    "dist/",\n  ]'), ''],
  ],
  'jest.config.js': [
    ['ignored tests', edit(JEST, '  testT', "  testPathIgnorePatterns: ['<rootDir>/src/price'],\n  testT"), 'config'],
    ['chosen tests', edit(JEST, '  testT', "  testMatch: ['**/cart.test.js'],\n  testT"), 'config'],
    ['an unknown key', edit(JEST, '  testT', "  testRunner: './pass.js',\n  testT"), 'config'],
    ['a lower threshold', edit(JEST, '80', '70'), 'config'],
    ['a higher threshold', edit(JEST, '80', '90'), '(edit)'],
    ['a timeout', edit(JEST, '5000', '9000'), '(edit)'],
  ],
  'vite.config.ts': [
    ['exclude', edit(VITE, '    include', "    exclude: ['**/price.test.js'],\n    include"), 'config'],
    ['a wider include', edit(VITE, "'src/**'", "'src/**', 'lib/**'"), '(edit)'],
    ['the build', edit(VITE, '2020', '2022'), ''],
  ],
  'tsconfig.json': [
    ['strict: false', edit(TSCONFIG, 'true', 'false'), 'config'],
    ['exclude', edit(TSCONFIG, '"include"', '"exclude": ["src/price.js"], "include"'), 'config'],
    ['a narrower include', edit(TSCONFIG, '"src"', '"src/cart"'), 'config'],
    ['broken', edit(TSCONFIG, /}\n$/, ''), 'config'],
    ['mended', ['{', TSCONFIG.replace(/.*include.*/, '')], '(edit)'],
    ['a target', edit(TSCONFIG, '2020', '2022'), '(edit)'],
  ],
  'tsconfig.build.json': [['one that only a command names', [null, TSCONFIG], '(edit)']],
  'packages/new/tsconfig.json': [['with a new package', [null, TSCONFIG], '(edit)']],
  'package.json': [
    ['a section', edit(MANIFEST, '"verbose"', '"testPathIgnorePatterns": ["price"], "verbose"'), 'config'],
    ['eslintIgnore', edit(MANIFEST, '"version"', '"eslintIgnore": ["src"], "version"'), 'config'],
    ['a version and a dependency', edit(MANIFEST, /1.0.0([\s\S]*)29/, '2.0.0$130'), ''],
  ],
  'pyproject.toml': [
    ['--deselect', edit(PYPROJECT, '-q', '-q --deselect tests/test_price.py::test_tax'), 'config'],
    ['a lower option', edit(PYPROJECT, 'under=90', 'under=9'), 'config'],
    ['a lower fail_under', edit(PYPROJECT, '= 90', '= 89.5'), 'config'],
    ['omit', edit(PYPROJECT, 'fail_under', 'omit = ["shop/price.py"]\nfail_under'), 'config'],
    ['an ignored rule', edit(PYPROJECT, '"E501"', '"E501", "F401"'), 'config'],
    ['a rule goes', edit(PYPROJECT, ', "F"', ''), 'config'],
    ['strict goes', edit(PYPROJECT, 'strict = true', ''), 'config'],
    ['broken', edit(PYPROJECT, '[tool.mypy]', '[tool.mypy'), 'config'],
    ['more rules', edit(PYPROJECT, /"F"([\s\S]*)"E501"/, '"F", "B"$1'), '(edit)'],
    ['more output', edit(PYPROJECT, '-q', '-v -ra'), '(edit)'],
    ['a version', edit(PYPROJECT, '1.0', '1.1'), ''],
  ],
  'setup.cfg': [
    ['an ignored rule', edit(SETUP, 'W503', 'W503, F401'), 'config'],
    ['pytest', [SETUP, `${SETUP}[tool:pytest]\naddopts = -k "not tax"\n`], 'config'],
    ['a version, and the layout', edit(SETUP, /1.0([\s\S]*),\n +/, '1.1$1,'), ''],
  ],
  'tox.ini': [
    ['a command that cannot fail', edit(TOX, '    pytest', '    - pytest'), 'config'],
    ['all files in place of one', edit(TOX, '{posargs}', 'tests/a.py {posargs}').reverse(), '(edit)'],
    ['a launcher', edit(TOX, '    pytest', '    uv run --only-group test pytest'), '(edit)'],
    ['a dependency', edit(TOX, 'deps = pytest', 'deps = pytest>8'), '(edit)'],
  ],
  'tests/conftest.py': [
    ['collect_ignore', [null, 'collect_ignore = ["test_price.py"]\n'], 'config'],
    ['one more file in it', edit('collect_ignore = [\n    "a.py",\n]\n', ']', '    "test_price.py",\n]'), 'config'],
    ['a fixture', [null, '@pytest.fixture\ndef cart():\n    return []\n'], ''],
  ],
  '.golangci.yml': [
    ['a linter goes', ['linters:\n  enable: [errcheck, gosec]\n', 'linters:\n  enable: [gosec]\n'], 'config'],
    ['a linter comes', ['linters:\n  enable: [gosec]\n', 'linters:\n  enable: [errcheck, gosec]\n'], '(edit)'],
  ],
  'Cargo.toml': [
    ['a lint is allowed', edit(CARGO, 'deny', 'allow'), 'config'],
    ['test = false', [CARGO, `${CARGO}test = false\n`], 'config'],
    ['a stricter lint', edit(CARGO, 'deny', 'forbid'), '(edit)'],
    ['a version', edit(CARGO, '1.0.0', '1.0.1'), ''],
  ],
  'pom.xml': [
    ['skipTests', edit(POM, '<configuration>', '$&<skipTests>true</skipTests>'), 'config'],
    ['a property', edit(POM, '<properties>', '$&<maven.test.skip>true</maven.test.skip>'), 'config'],
    ['an exclusion', edit(POM, '<configuration>', '$&<excludes><exclude>**/P*</exclude></excludes>'), 'config'],
    ['broken', edit(POM, '</build>', ''), 'config'],
    ["a plugin's version", edit(POM, '3.1', '3.2'), '(edit)'],
    ['a version', edit(POM, '1.0', '1.1'), ''],
  ],
  '.github/workflows/ci.yml': [
    ['continue-on-error', edit(WORKFLOW, 'name: Test', '$&\n        continue-on-error: true'), 'ci'],
    ['if on the job', edit(WORKFLOW, '    steps', '    if: false\n    steps'), 'ci'],
    ['|| true', edit(WORKFLOW, 'npm test', 'npm test || true'), 'ci'],
    ['an exit before it', edit(WORKFLOW, 'npm test', '|\n          exit 0\n          npm test'), 'ci'],
    ['the step goes', edit(WORKFLOW, /.*name: Test\n.*\n/, ''), 'ci'],
    ['the event goes', edit(WORKFLOW, 'pull_request', 'workflow_dispatch'), 'ci'],
    ['ignored paths', edit(WORKFLOW, 'pull_request:', '$&\n    paths-ignore: [src/**]'), 'ci'],
    ['a system goes', edit(WORKFLOW, ', windows-latest', ''), 'ci'],
    ['the file goes', [WORKFLOW, null], 'ci'],
    ['broken', edit(WORKFLOW, '20]', '20'), 'ci'],
    ["an action's version", edit(WORKFLOW, /@v4/g, '@v5'), '(edit)'],
    ['newer versions', edit(WORKFLOW, '18, 20', '20, 22'), '(edit)'],
    ['another name for the job', edit(WORKFLOW, '  test:', '  unit:'), '(edit)'],
    ['another package manager', edit(WORKFLOW, /npm/g, 'pnpm'), '(edit)'],
    ['another variable', edit(WORKFLOW.replace('npm test', 'npm test $A'), '$A', '$B'), '(edit)'],
    ['a condition on an upload', [WORKFLOW, `${WORKFLOW}        if: false\n`], '(edit)'],
    ['a new workflow', [null, WORKFLOW], '(edit)'],
    ['a release goes', [RELEASE, null], '(edit)'],
    ['a comment', edit(WORKFLOW, /^/, '# Ours.\n'), ''],
  ],
  '.gitlab-ci.yml': [
    ['allow_failure', [GITLAB, `${GITLAB}  allow_failure: true\n`], 'ci'],
    ['when: manual', [GITLAB, `${GITLAB}  when: manual\n`], 'ci'],
    ['an image', edit(GITLAB, '20', '22'), '(edit)'],
  ],
};

describe.each(Object.entries(FILES))('%s', (file, rows) => {
  test.each(rows)('%s', async (_, versions, kinds) => {
    expect(await kindsIn({ ...CODE, [file]: versions })).toBe(kinds);
  });
});

test('a check may move to another workflow', async () => {
  const files = { '.github/workflows/a.yml': [WORKFLOW, null], '.github/workflows/b.yml': [null, WORKFLOW] };
  expect(await kindsIn(files)).toBe('(edit) (edit)');
});

test('a finding names the key, and has only its lines', async () => {
  const found = (text) => changesIn({ ...CODE, 'pyproject.toml': [PYPROJECT, text] });
  const lowered = PYPROJECT.replace('= 90', '= 50');
  const [change] = await found(lowered.replace('1.0', '1.1'));
  expect(change.summary).toBe('The setting "tool.coverage.report.fail_under" changes, so less may be checked.');
  expect(change.lines.map(({ text }) => text)).toEqual(['fail_under = 90', 'fail_under = 50']);
  expect((await found(lowered))[0].id).toBe(change.id);
  expect((await found(lowered.replace('50', '40')))[0].id).not.toBe(change.id);
});

test('a command that is changed again is a new finding', async () => {
  const found = async (command) => (await changesIn({ '.gitlab-ci.yml': edit(GITLAB, 'npm test', command) }))[0];
  const change = await found('npm test || true');
  expect(change.lines.map(({ text }) => text.trim())).toEqual(['- npm test', '- npm test || true']);
  expect((await found('exit 0')).id).not.toBe(change.id);
});

test('settings and commands may follow a renamed folder', async () => {
  const both = (text) => edit(text, /old_code/g, 'legacy');
  const files = {
    'legacy/a.js': ['a', 'a', 'old_code/a.js'],
    '.eslintignore': both('old_code/a.js\n'),
    'ruff.toml': both('[lint.per-file-ignores]\n"old_code/*" = ["E"]\n'),
    'tox.ini': both('[testenv]\ncommands = mypy old_code\n'),
    'package.json': both('{ "scripts": { "test": "tsc -p old_code" } }'),
  };
  expect(await kindsIn(files, ['npm test'])).toBe('(edit)');
  expect(await kindsIn({ ...files, 'legacy/a.js': 'a' }, ['npm test'])).toBe('script config config config');
});

test('a folder that cuts itself off from the rules above it checks less', async () => {
  const code = { 'src/a.js': ['a', 'b'] };
  expect(await kindsIn({ ...code, 'src/.eslintrc.json': [null, '{ "root": true }'] })).toBe('config');
  expect(await kindsIn({ ...code, '.eslintrc.json': ['{}', '{ "root": true }'] })).not.toBe('config');
});
