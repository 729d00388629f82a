import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, renameSync } from 'node:fs';
import path from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { PACKAGE_ROOT } from '@/e2e/support/sandbox';
import { newPack } from '@/lib/operations/packs/new';
import { writeSchemas } from '@/lib/operations/setup/json-schemas';
import { initWorkspace } from '@/lib/operations/setup/setup';
import { parseYaml } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';
import { FILE_KINDS, jsonSchemaOf, kindOf, schemaText } from './json-schemas';

const ajv = new Ajv({ allowUnionTypes: true });
const validators = new Map(FILE_KINDS.map((kind) => [kind, ajv.compile(jsonSchemaOf(kind))]));

/** Editors read YAML 1.2 by default, and 1.1 on request. */
function faultsIn(kind, text) {
  const validate = validators.get(kind);
  return ['1.1', '1.2'].flatMap((version) => (validate(parse(text, { version, merge: true })) ? [] : validate.errors));
}

const schemaNamedBy = (file) =>
  path.resolve(
    path.dirname(file),
    readFileSync(file, 'utf8').match(/^\ufeff?# yaml-language-server: \$schema=(\..*)/)[1],
  );

test('the shipped schemas are current; "npm run generate" writes them', async () => {
  for (const kind of FILE_KINDS) {
    await expect(schemaText(kind)).toMatchFileSnapshot(path.join(PACKAGE_ROOT, 'schemas', `${kind.name}.json`));
  }
  const tracked = readdirSync(path.join(PACKAGE_ROOT, 'schemas'));
  expect(tracked.filter((file) => !FILE_KINDS.some(({ name }) => file === `${name}.json`))).toEqual([]);
});

test('every key has a description', () => {
  const bare = (node, at) =>
    Object.entries(node ?? {}).flatMap(([key, child]) => [
      ...(at.endsWith('.properties') && !child.description ? [`${at}.${key}`] : []),
      ...(typeof child === 'object' ? bare(child, `${at}.${key}`) : []),
    ]);
  expect(FILE_KINDS.flatMap((kind) => bare(jsonSchemaOf(kind), kind.name))).toEqual([]);
});

test('every YAML file that deck ships is valid, also with its examples in use', () => {
  const listed = execFileSync('find', ['packs', 'collection', '-name', '*.yaml'], {
    cwd: PACKAGE_ROOT,
    encoding: 'utf8',
  });
  const files = listed
    .trim()
    .split('\n')
    .map((file) => path.join(PACKAGE_ROOT, file));
  expect(files.length).toBeGreaterThan(20);
  for (const file of files) {
    const [kind, text] = [kindOf(file), readFileSync(file, 'utf8')];
    expect(kind, file).toBeDefined();
    expect(faultsIn(kind, text), file).toEqual([]);
    if (!file.includes('/templates/')) continue;
    expect(faultsIn(kind, text.replace(/^( +)# /gm, '$1')), file).toEqual([]);
    expect(schemaNamedBy(file)).toBe(path.join(PACKAGE_ROOT, 'schemas', `${kind.name}.json`));
  }
});

test.each([
  ['gates', '', true],
  ['gates', 'gates:\nours: 1', true],
  [
    'gates',
    'gates: [{ id: 7, once: true, timeout: 60, title:, overrides: yes, when: { a: off, b: [1, x], c: } }]',
    true,
  ],
  ['gates', 'gates: [{ id: a, timeout: "60", subagent: "On", measures: [{ id: 1, pattern: 1, better: }] }]', true],
  ['gates', 'gates: [{ once: make }]', false],
  ['gates', 'gates: [{ id: }]', false],
  ['gates', 'gates: [{ id: a, timeout: soon }]', false],
  ['gates', 'gates: [{ id: a, timeout: true }]', false],
  ['gates', 'gates: [{ id: a, overrides: maybe }]', false],
  ['gates', 'gates: [{ id: a, overrides: 1 }]', false],
  ['toggles', 'toggles: [{ id: a, values: [on, off, 2], default: off, stage:, risk:, impact: { 2: x } }]', true],
  ['toggles', 'toggles: [{ id: a, risk: huge }]', false],
  ['toggles', 'toggles: [{ id: Not-Snake }]', false],
  [
    'workspace',
    'version: 1\nrepos: { a:, 2: { path: 2, downstream: no, lint: [x] } }\npaths: { sdk: }\npacks_root:',
    true,
  ],
  ['workspace', 'repos: { a: { impacts: b } }', false],
  ['machine', 'packs_root: [a, 2]\ntargets: [{ host: 10.1 }]', true],
  ['scope', 'lives_in: [{ type: wiki, url: wiki.example.com }]', false],
  ['choices', 'values: { a: off, b: 2, c: }\nrepos: { x: { a: true, b: }, y: }', true],
  ['choices', 'values: { a: [1] }', false],
  ['profiles', 'profiles: { a:, b: { values: { x: 1 } } }', true],
  ['detect', 'prerequisites: [make, { name: go, required: no }]', true],
  ['sources', 'vendored: [{ path: skills/a, source: a/b, commit: 1234567 }]', true],
  ['sources', 'vendored: [{ path: skills/../../x, source: a/b }]', false],
  ['mount', 'plugin: a@b\nmarketplace: { name: b, source: { source: github, repo: a/b } }', true],
])('the %s schema and the reader agree on %j', (name, text, accepted) => {
  const kind = FILE_KINDS.find((each) => each.name === name);
  const read = () => parseFile(parseYaml('file', text), kind.schema, []);
  if (accepted) read();
  else expect(read).toThrow();
  expect(faultsIn(kind, text).length === 0).toBe(accepted);
});

test('new files name schemas that are still there in a clone elsewhere', async () => {
  const box = sandbox({ 'packs/_repos/.keep': '' });
  const made = [
    await callIn(box, initWorkspace, { packs_root: 'packs' }),
    await callIn(box, newPack, { name: 'orders' }, { cwd: 'packs' }),
    await callIn(box, newPack, { name: 'all/default', from_workspace: true }, { cwd: 'packs' }),
    await callIn(box, newPack, { name: 'kit', dir: 'kit' }),
  ];
  expect([box.exists('packs/.schemas/gates.json'), box.exists('kit/.schemas/gates.json')]).toEqual([true, true]);
  expect((await callIn(box, writeSchemas, { check: true })).files).toEqual([]);
  renameSync(box.root, box.path('../elsewhere'));
  const files = made.flatMap((each) => each.files).filter(({ file }) => file.endsWith('.yaml'));
  expect(files).toHaveLength(16);
  for (const { file } of files) {
    const moved = file.replace(box.root, box.path('../elsewhere'));
    expect(readFileSync(schemaNamedBy(moved), 'utf8')).toBe(schemaText(kindOf(file)));
  }
});

test("schema write adds one line, refreshes old copies, and leaves a team's own schema alone", async () => {
  const own = '# yaml-language-server: $schema=https://example.com/ours.json\n';
  const box = sandbox({
    '.deck/workspace.yaml': 'packs: [kit, deck:foundations]\n',
    'kit/config/gates.yaml': '\ufeff# ours\r\ngates:\r\n',
    'kit/config/toggles.yaml': own,
    'kit/.schemas/gates.json': '{}',
  });
  expect((await callIn(box, writeSchemas, { check: true })).files).toHaveLength(4);
  expect(box.read('kit/.schemas/gates.json')).toBe('{}');
  await callIn(box, writeSchemas);
  expect(box.read('kit/config/gates.yaml')).toBe(
    '\ufeff# yaml-language-server: $schema=../.schemas/gates.json\r\n# ours\r\ngates:\r\n',
  );
  expect(box.read('kit/config/toggles.yaml')).toBe(own);
  expect(JSON.parse(box.read('kit/.schemas/gates.json')).properties).toHaveProperty('gates');
  expect((await callIn(box, writeSchemas)).files).toEqual([]);
});
