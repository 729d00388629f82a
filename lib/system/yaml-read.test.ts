import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { sandbox } from '@/e2e/support/fixtures';
import { Knowledge } from '@/lib/engine/knowledge';
import { parseYaml } from './yaml-read';

function read(content) {
  const { workspace, warnings } = new Knowledge(sandbox({ '.deck/workspace.yaml': content }).env());
  return { repos: [...workspace.repos.values()], warnings };
}

const CLEAN = 'repos:\n  a:\n    impacts: [b]\n  b:\n    downstream: true\n';

test.each([
  ['a byte-order mark', `\ufeff${CLEAN}`],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['document marks', `---\n${CLEAN}...\n`],
  ['another spelling of true', CLEAN.replace('true', 'Yes')],
  ['keys with nothing after them', `${CLEAN}    couples:\nscopes:\n  # none\n`],
  ['anchors and merges', 'x: &x { downstream: on }\nrepos:\n  a: { impacts: [b] }\n  b: { <<: *x }\n'],
])('a file with %s reads as the clean one', (_, content) => {
  expect(read(content)).toEqual(read(CLEAN));
});

test('names that look like numbers or booleans stay as typed, in their order', () => {
  const { repos } = read('repos:\n  z: { impacts: [1.10, no, 007] }\n  1.10:\n  2:\n  no:\n  007:\n');
  expect(repos.map(({ name }) => name)).toEqual(['z', '1.10', '2', 'no', '007']);
  expect(repos[0].impacts).toEqual(['1.10', 'no', '007']);
});

test.each([
  ['repos:\n  a:\n  b:\n  a:\n', 4, 'lines 2 and 4', 'Keep one'],
  ['repos:\n  a:\n    impacts: b\n', 3, '"repos.a.impacts" should be a list', 'impacts: [b]'],
  ['repos:\n  - a\n', 1, 'should be a map', 'key: value'],
  ['repos:\n  a: { downstream: maybe }\n', 2, 'true or false', 'Change it'],
  ['targets:\n  - alias: a\n', 2, '"targets.0.host" is missing', 'host:'],
  ['repos:\n\ta:\n', 2, 'not valid YAML', 'spaces'],
  ['ignore:\n  - *.log\n', 2, 'names no anchor', 'quotes'],
  ['version: 1\rrepos:\r  a:\r', 1, 'carriage return', 'LF or CRLF'],
  ['```yaml\nrepos:\n```\n', 1, 'code fence', 'Remove'],
  ['repos:\n  a:\n    path:\u00a0a\n    role: b\n', 3, 'no-break space', 'ordinary space'],
  ['repos:\n\u00a0\u00a0a:\n', 2, 'no-break space', 'ordinary space'],
  ['repos:\n  a: { impacts:\u00a0b }\n', 2, 'no-break space', 'ordinary space'],
  ['repos:\n  a:\n    path:\u00a0a\n', 2, 'no-break space', 'ordinary space'],
  ['packs:\r  - a\r', 1, 'carriage return', 'LF or CRLF'],
  ['just words\n', 1, 'should be a map', 'key: value'],
])('%j is refused at line %i', (content, line, message, next) => {
  const [source, said, todo] = [
    expect.objectContaining({ line }),
    ...[message, next].map((text) => expect.stringContaining(text)),
  ];
  expect(() => read(content)).toThrow(expect.objectContaining({ source, message: said, next: todo }));
});

test("a slip of a known key is a warning, and a team's own key is none", () => {
  const { warnings } = read('repos:\n  a:\n    impact: [b]\n    lint: make\n');
  expect(warnings).toMatchObject([{ next: 'Did you mean "impacts"?', source: { line: 3 } }]);
});

test('bytes that are not UTF-8, and anchors past the limit, are refused', () => {
  expect(() => read(Buffer.from(`\ufeff${CLEAN}`, 'utf16le'))).toThrow('not UTF-8');
  const levels = Array.from({ length: 9 }, (_, n) => `k${n + 1}: &k${n + 1} [${`*k${n}, `.repeat(9)}]`);
  expect(() => read(`k0: &k0 [x]\n${levels.join('\n')}`)).toThrow('cannot be expanded');
});

test('a file with bare carriage returns does not read as one long comment', () => {
  expect(() => parseYaml('f', '# ours\rgates: []\r')).toThrow('carriage return');
});

const gateWith = (command) =>
  parseYaml('f', `gates:\n  - id: a\n    per_repo: ${command.replaceAll('\n', '\n      ')}\n`);

test.each([
  ['! grep -q debugger app.js', 'leading "!"'],
  ['!grep -q debugger app.js', 'leading "!"'],
  ['! [ -f core ]', 'leading "!"'],
  ['&>log make', 'anchor'],
  ['grep -q "issue # 1" notes', 'comment'],
  ['echo #12 && false', 'comment'],
  ['>\necho testing\nmake test', 'joins "make test"'],
  ['>-\n# first;\n--version', 'joins'],
  ['>\nmake \\\n-j2', 'joins'],
  [`>\nmake ${'long '.repeat(14)}\nmake test`, 'joins'],
  ['echo testing\nmake test', 'joins "make test"'],
  ['"echo testing\nmake test"', 'joins'],
])('the command %j, which YAML would change, is refused', (command, message) => {
  const refusal = { source: { file: 'f', line: 3 }, message: expect.stringContaining(message) };
  expect(() => gateWith(command)).toThrow(expect.objectContaining(refusal));
});

test.each([
  ['"! grep -q a b"', '! grep -q a b'],
  ['|\n! grep a b\nmake #1', '! grep a b\nmake #1\n'],
  ['make test # all of it', 'make test'],
  ['!!str true', 'true'],
  ['>-\nmake &&\nmake test\n--jobs 2\n| tee log', 'make && make test --jobs 2 | tee log'],
  ['>-\nmake\n\nmake test', 'make\nmake test'],
])('the command %j reads as meant', (command, meant) => {
  expect(gateWith(command).text.gates[0].per_repo).toBe(meant);
});

test('a "!" is refused in any value, and prose and shared commands stay free', () => {
  expect(() => read('ignore: [docs/, !docs/api.md]\n')).toThrow('leading "!"');
  expect(() => read('github:\n  token_command: echo a\n    echo b\n')).toThrow('joins');
  const text = 'impact:\n  once: One\n    time\ngates:\n  - once: &make make\n  - once: *make\n';
  expect(parseYaml('f', text).text).toEqual({ impact: { once: 'One time' }, gates: Array(2).fill({ once: 'make' }) });
});

test('a long command that a YAML writer has wrapped reads whole', () => {
  for (const start of ['make', '! make', 'cd a\nmake']) {
    const gates = [{ per_repo: `${start} ${'one "two" three-and-four '.repeat(12)}end` }];
    expect(parseYaml('f', stringify({ gates })).text).toEqual({ gates });
  }
});
