import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { seeded } from '@/e2e/support/property';
import { editYaml } from './yaml-edit';
import { parseYaml, valueAt } from './yaml-read';

// Each section is a top-level entry, with the paths inside it that hold values and lists. `~` is one indent.
const SECTIONS = [
  { text: 'plain:   word   # c1', values: ['plain'] },
  { text: `long: ${'many words '.repeat(20)}end`, values: ['long'] },
  {
    text: 'block: # c2\n~# c3\n~a: \'one\'\n\n~b: "two" # c4\n~c:',
    values: ['block.a', 'block.b', 'block.c', 'block.d.e'],
  },
  { text: 'deep:\n~er:\n~~est: 1.10', values: ['deep.er.est', 'deep.er', 'deep.er.new'] },
  {
    text: 'flow: {a: 1, b: [x, "y"], c: { d: off }} # c5',
    values: ['flow.a', 'flow.c.d', 'flow.e'],
    lists: ['flow.b'],
  },
  { text: 'tall: [\n~one, # c6\n~two # c7\n~]', values: ['tall.0', 'tall.1', 'tall'], lists: ['tall'] },
  {
    text: 'items:\n- id: 1 # c8\n  t: x\n# c9\n- id: 2',
    values: ['items.0.id', 'items.1.id', 'items.0'],
    lists: ['items'],
  },
  { text: 'text: | # c10\n~line\n~# not a comment', values: ['text'] },
  { text: 'empty: # c11\n~# c12', values: ['empty', 'empty.a'] },
  { text: 'bare: {}\nnone: []', values: ['bare.a'], lists: ['none'] },
  { text: 'alias: *base # c13', values: ['alias', 'alias.k', 'alias.new'], lists: ['alias.l'] },
  { text: 'merged:\n~<<: *base\n~own: 1', values: ['merged.own', 'merged.new'], lists: ['merged.l'] },
];
const BASE = '# c0\nbase: &base\n~k: v\n~l: [p]';

const awkward = [
  'off',
  '.',
  'y',
  '1.10',
  '0o7',
  '1:30',
  '2026-01-01',
  '~',
  '',
  ' a',
  'a: b',
  'a #b',
  '"',
  "'",
  'a\nb\n',
  '*x',
];
const text = fc.oneof(fc.constantFrom(...awkward), fc.string(), fc.string({ unit: 'binary', maxLength: 6 }));
const value = fc.oneof(text, fc.array(text, { maxLength: 2 }), fc.record({ k: text }, { noNullPrototype: true }));

const cases = fc.record({
  sections: fc.shuffledSubarray(SECTIONS, { minLength: 1 }),
  pick: fc.nat(),
  place: fc.nat(),
  verb: fc.constantFrom('set', 'remove', 'append'),
  value,
  indent: fc.constantFrom('  ', '    '),
  newline: fc.constantFrom('\n', '\r\n'),
  gap: fc.constantFrom('\n', '\n\n'),

  closed: fc.boolean(),
});

test('an edit changes its own entry and no other byte', { timeout: 600_000 }, () => {
  const property = fc.property(cases, ({ sections, pick, place, verb, value, indent, newline, gap, closed }) => {
    const index = pick % sections.length;
    const { values, lists } = sections[index];
    const paths = verb === 'append' ? lists : values;
    fc.pre(paths !== undefined);
    const keys = paths[place % paths.length].split('.');
    const spell = (part) => part.replaceAll('~', indent).replaceAll('\n', newline);
    const texts = sections.map((section) => section.text);
    const head = spell([BASE, ...texts.slice(0, index)].join(gap));
    const tail = spell(texts.slice(index + 1).join(gap) + (closed ? '\n' : ''));
    const before = spell([BASE, ...texts].join(gap) + (closed ? '\n' : ''));
    const old = valueAt(parseYaml('f', before).text, keys);

    const after = editYaml('f', before, [{ [verb]: keys, value }]);

    expect(after.slice(0, head.length)).toBe(head);
    expect(after.slice(after.length - tail.length)).toBe(tail);
    expect(after.match(/# c\d+/g)).toEqual(before.match(/# c\d+/g));
    expect(after.replaceAll(newline, '')).not.toMatch(/[\r\n]/);
    const read = parseYaml('f', after).text;
    expect(read.base).toEqual({ k: 'v', l: ['p'] });
    if (verb === 'remove') return void expect(valueAt(read, keys) ?? 'gone').not.toEqual(old);
    const written = verb === 'set' ? keys : [...keys, old.length];
    expect(valueAt(read, written)).toEqual(value);
    expect(valueAt(parse(after, { version: '1.1' }), written)).toEqual(value);
  });
  fc.assert(property, seeded(400));
});
