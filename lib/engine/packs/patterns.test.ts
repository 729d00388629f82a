import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { changeSetOf } from '@/e2e/support/check-changes';
import { findCheckChanges } from '@/lib/engine/check-changes/find';
import { configFile } from '@/lib/engine/workspace/pack-detect';
import { packagePath } from '@/lib/system/package';
import { readYaml } from '@/lib/system/yaml-read';
import { parsePatterns, patternsOf } from './patterns';
import { validatePack } from './validate';

function packWith(text) {
  const dir = mkdtempSync(path.join(tmpdir(), 'deck-patterns-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  mkdirSync(path.join(dir, 'config'));
  writeFileSync(configFile(dir, 'patterns'), text);
  return dir;
}
const kindsUnder = async (text, files) =>
  (await findCheckChanges(changeSetOf(files), patternsOf([packWith(text)], []))).changes.map(({ kind }) => kind);
const SKIP = { 'a.test.js': ["it('a', () => {\n  b('é');\n});\n", "it.skip('a', () => {\n  b('é');\n});\n"] };

test.each(['core', 'npm', 'python', 'go', 'cargo', 'maven'])('those of %s are RE2, so a team can copy them', (pack) => {
  const warnings = [];
  expect(parsePatterns(readYaml(configFile(packagePath('packs', pack), 'patterns')), warnings).kinds).not.toEqual([]);
  expect(warnings).toEqual([]);
});

test.each([
  ['generated', ['a/package-lock.json', 'uv.lock', 'go.sum', 'a.pb.go', 'a.min.js', 'vendor/a/b.go', 'a.test.js.snap']],
  ['test', ['src/a.test.ts', 'tests/util.py', 'a_test.go', 'src/test/java/A.java', 'testdata/a.json']],
  ['code', ['src/a.ts', 'a.py', 'src/lib.rs', 'A.java', 'a.rb', '.hidden/odd\nname.c']],
  ['other', ['README.md', 'package.json', 'vite.config.ts', 'a.d.ts', 'Makefile']],
])('%s files', (kind, files) => {
  expect(files.map(patternsOf([], []).kindOf)).toEqual(files.map(() => kind));
});

test("a team's pack adds a pattern, changes one, and switches one off", async () => {
  const added = "markers: [{ id: later, means: skip, files: '*.js', pattern: '\\blater\\(' }]";
  const later = { 'a.test.js': [SKIP['a.test.js'][0], SKIP['a.test.js'][0].replace('b(', 'later(')] };
  expect(await kindsUnder('', later)).toEqual([]);
  expect(await kindsUnder(added, later)).toEqual(['test_skipped']);
  expect(await kindsUnder('markers: [{ id: javascript-skips, overrides: true, enabled: false }]', SKIP)).toEqual([]);
  const changed = ['languages', 'tests'].map((list) => `${list}: [{ id: javascript, overrides: true, files: '*.js' }]`);
  expect(await kindsUnder(changed.join('\n'), SKIP)).toEqual(['test_skipped']);
});

test('the digest changes with the patterns, and not with where they are or how they are written', () => {
  const digestOf = (text) => patternsOf([packWith(text)], []).digest;
  const digest = digestOf('kinds: [{ id: ours, kind: generated, files: gen/ }]');
  expect(digestOf('# Ours.\nkinds:\n  - files: [gen/]\n    kind: generated\n    id: ours\n')).toBe(digest);
  expect(digestOf('kinds: [{ id: ours, kind: generated, files: out/ }]')).not.toBe(digest);
});

test.each([
  ["markers:\n  - { id: a, means: skip, files: '*', pattern: '(?=a)' }", '"pattern" of a cannot be used'],
  ["markers:\n  - { id: a, means: skip, files: '*' }", 'The entry a has no "pattern".'],
  ["kinds:\n  - { id: a, kind: binary, files: '*' }", 'generated'],
])('pack validate refuses %s', (text, message) => {
  expect(validatePack(packWith(text)).errors).toMatchObject([
    { message: expect.stringContaining(message), source: { line: 2 } },
  ]);
});

test.each([
  ["kinds: [{ id: generated, kind: code, files: '*' }]", 'already'],
  ['markers: [{ id: javascript-skip, overrides: true, enabled: false }]', 'No earlier entry'],
])('%s does not merge', (text, message) => {
  expect(() => patternsOf([packWith(text)], [])).toThrow(message);
});
