import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { OPERATIONS } from '@/lib/operations/catalog';

const sources = globSync('{app,components}/**/*.{ts,tsx}', { ignore: '**/*.test.ts' }).map((file) => ({
  file,
  text: readFileSync(file, 'utf8'),
}));
const outside = sources.filter(({ file }) => !/^components\/ui\/(form\.tsx|use-form\.ts|fields\.tsx)$/.test(file));
const found = (files, pattern) =>
  files.flatMap(({ file, text }) => [...text.matchAll(pattern)].map(([match]) => `${file}: ${match}`));

test('a form that posts is a Form or an ActionForm', () => {
  expect(found(outside, /useActionState|formAction=|method="post"/gi)).toEqual([]);
  // A form that only reads has an address for its action.
  expect(found(outside, /<form\s[^>]*?action=\{(?!hrefs\.)[^}]*/g)).toEqual([]);
  const reading = outside.filter(({ text }) => text.includes("from 'next/form'"));
  // Next would ask for their page again after each action and each live refresh.
  expect(reading.filter(({ text }) => !text.includes('prefetch={false}'))).toEqual([]);
  expect(found(reading, /from '[^']*actions'/g)).toEqual([]);
});

test('every server action is made by formAction, and none is a closure', () => {
  const actions = sources.filter(({ text }) => text.startsWith("'use server'"));
  expect(actions.length).toBeGreaterThan(5);
  expect(found(actions, /^export (?!type |interface |const \w+ = (form|choices)Action\b).*/gm)).toEqual([]);
  expect(found(sources, /^\s+['"]use server['"]/gm)).toEqual([]);
});

test('fields and buttons are those that a Form looks after', () => {
  expect(found(outside, /<(input|textarea|select)\s[^>]*?\bname=.*/g)).toEqual([]);
  const posting = outside.filter(({ text }) => text.includes("from '@/components/ui/form'"));
  expect(found(posting, /type(="|: ')submit.*/g)).toEqual([]);
});

test('the operations that forms name are those that take a form', () => {
  const sending = outside.flatMap(({ text }) => text.match(/useOperationForm<.*|\baction=["{][^>\n]*/g) ?? []);
  const named = new Set(sending.flatMap((line) => line.match(/(?<=['"])[a-z]+\.[a-z_]+(?=['"])/g) ?? []));
  expect([...named].sort()).toEqual(OPERATIONS.flatMap(({ form, name }) => (form ? name : [])).sort());
});
