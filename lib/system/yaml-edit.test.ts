import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { editYaml, editYamlFile } from './yaml-edit';

const set = (keys, value) => ({ set: keys.split('.'), value });
const append = (keys, value) => ({ append: keys.split('.'), value });
const remove = (keys) => ({ remove: keys.split('.') });

test.each([
  ['keeps the trailing comment', 'a:   1  # why\n\nb: 2\n', set('a', 'x'), 'a:   x  # why\n\nb: 2\n'],
  ['keeps the quotes', "a: 'x'\n", set('a', "it's"), "a: 'it''s'\n"],
  ['quotes off', 'a: x\n', set('a', 'off'), 'a: "off"\n'],
  ['leaves an equal value alone', 'a: [ x ,y ]\n', set('a', ['x', 'y']), 'a: [ x ,y ]\n'],
  ['starts an empty file', '', set('a.b', true), 'a:\n  b: true\n'],
  ['writes below comments', '# top', set('a', 1), '# top\na: 1'],
  ['fills a null parent', 'a: # none\nb: 1\n', set('a.c', 'x'), 'a: # none\n  c: x\nb: 1\n'],
  ['follows the indentation', 'a:\n    b: 1\n', set('c.d', 'x'), 'a:\n    b: 1\nc:\n    d: x\n'],
  ['keeps CRLF and an open end', 'a: 1\r\nb: 2', set('c', 3), 'a: 1\r\nb: 2\r\nc: 3'],
  ['adds after indented comments', 'a:\n  # x\n# end\n', set('b', 1), 'a:\n  # x\nb: 1\n# end\n'],
  ['replaces block text', 'a: | # c\n  x\n  y\nb: 1\n', set('a', 'p\nq'), 'a: "p\\nq" # c\nb: 1\n'],
  ['adds in flow style', 'a: { b: 1 } # c\n', set('a.d', 'x, y'), 'a: { b: 1, d: "x, y" } # c\n'],
  ['appends in flow style', 'a: [x]\nb: []\n', append('b', 'z'), 'a: [x]\nb: [z]\n'],
  ['appends to a tall flow list', 'a: [\n  x # c\n]\n', append('a', 'z'), 'a: [\n  x, # c\n  z\n]\n'],
  ['appends to an unindented list', 'a:\n- x\nb: 1\n', append('a', { k: 1 }), 'a:\n- x\n- k: 1\nb: 1\n'],
  ['creates a list', 'b: 1\n', append('a', 'x'), 'b: 1\na: [x]\n'],
  ['removes a list item', 'a: [x, y, z]\n', remove('a.1'), 'a: [x, z]\n'],
  ['removes the first key of an item', '- a: 1\n  b: 2\n', remove('0.a'), '- b: 2\n'],
  ['removes emptied parents', 'a:\n  b:\n    c: 1\n# d\nd: 1\n', remove('a.b.c'), '# d\nd: 1\n'],
  ['keeps a parent with a comment', 'a:\n  b: 1 # why\n', remove('a.b'), 'a:\n  # why\n'],
  ['removes nothing that is absent', 'a: 1\n', remove('b.c'), 'a: 1\n'],
  ['overrides an alias', 'a: &s { k: 1 }\nb: *s\n', set('b.k', 2), 'a: &s { k: 1 }\nb: { <<: *s, k: 2 }\n'],
  ['copies an aliased list', 'a: &s [off]\nb: *s\n', append('b', 'x'), 'a: &s [off]\nb: [off, x]\n'],
  [
    'overrides a merged key',
    'a: &s\n  v: { k: 1.10 }\nb:\n  <<: *s\n',
    set('b.v.j', 2),
    'a: &s\n  v: { k: 1.10 }\nb:\n  <<: *s\n  v:\n    k: 1.10\n    j: 2\n',
  ],
])('%s', (_, before, edit, after) => {
  expect(editYaml('f.yaml', before, [edit])).toBe(after);
});

test('several edits apply in order', () => {
  const edits = [set('z', 1), set('a.c', 2), set('n.x', 1), set('n.w', 2), remove('a.b')];
  expect(editYaml('f.yaml', 'a:\n  b: 1\n', edits)).toBe('a:\n  c: 2\nz: 1\n"n":\n  x: 1\n  w: 2\n');
});

test.each([
  ['a shared anchor', 'a: &s\n  k: 1\nb: *s\n', set('a.k', 2), 2, 'set "a.k" to 2'],
  ['an inherited key', 'a: &s { k: 1 }\nb:\n  <<: *s\n', remove('b.k'), 2, 'remove "b.k"'],
  ['text where a list belongs', 'b: 1\na: x\n', append('a', 'y'), 2, 'a: [x]'],
  ['text where a map belongs', 'a: x\n', set('a.b', 1), 1, 'key: value'],
])('refuses %s with the line and the next step', (_, before, edit, line, next) => {
  const refusal = { source: { file: 'f.yaml', line }, next: expect.stringContaining(next) };
  expect(() => editYaml('f.yaml', before, [edit])).toThrow(expect.objectContaining(refusal));
});

test('writers at once lose nothing, and a broken file is left as it is', async () => {
  const dir = mkdtempSync(path.join(tmpdir(), 'deck-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const file = path.join(dir, 'new', 'f.yaml');
  await Promise.all(['a', 'b', 'c', 'd'].map((key) => editYamlFile(file, () => [set(key, 1)])));
  expect(readFileSync(file, 'utf8').split('\n').sort()).toEqual(['', 'a: 1', 'b: 1', 'c: 1', 'd: 1']);
  writeFileSync(file, 'a: [1\n');
  await expect(editYamlFile(file, () => [set('b', 1)])).rejects.toThrow('not valid YAML');
  expect(readFileSync(file, 'utf8')).toBe('a: [1\n');
});
