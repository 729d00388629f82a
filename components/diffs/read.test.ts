import { expect, test } from 'vitest';
import { LIMITS } from '@/lib/system/limits';
import { diffAddress } from './address';
import { countLines, entriesOf, layOut } from './layout';
import { readPage } from './read';

const file = (path, added, more = {}) => ({ path, added, removed: 0, patch: 'p', owners: [], coverage: null, ...more });
const numbered = (count, from = 1) =>
  Array.from({ length: count }, (_, at) => ({ before: null, after: from + at, text: '' }));

/** The lines that a page draws of each file. A file's hunk starts at line 11, and the whole file at line 1. */
async function pageOf(files, query, { hasWhole = true, room = LIMITS.diffPageLines } = {}) {
  const address = diffAddress({ path: '/' }, query);
  const layout = layOut(entriesOf([{ name: 'web', source: 'stored', files }], []), address);
  const read = async (names, whole) => {
    const patches = names.map((name) => {
      const { added } = files.find(({ path }) => path === name.path);
      return { ...name, has_more: !whole, hunks: [{ lines: whole ? numbered(added + 10) : numbered(added, 11) }] };
    });
    return { ok: true, value: { patches } };
  };
  const { shown } = await readPage(layout, address, { read, hasWhole }, room);
  return { ...layout, shown, drawn: Object.fromEntries([...shown].map(([key, part]) => [key, countLines(part)])) };
}

test('every file is on one page, and a link to a file finds that page', async () => {
  const files = Array.from({ length: 5000 }, (_, at) => file(`${at}.js`, at % 90));
  const { pages, page, shown } = await pageOf(files, { file: 'web/4321.js', page: '2' });
  expect(pages.flat().map((entry) => entry.file)).toEqual(files);
  expect(page).toBeGreaterThan(2);
  expect(shown.has('web/4321.js')).toBe(true);
  expect(shown.size).toBeLessThanOrEqual(LIMITS.diffPageFiles);
  expect((await pageOf(files, { page: '9999' })).page).toBe(pages.length);
});

test('generated, removed and large files wait to be asked for, and then have their room first', async () => {
  const files = [
    file('a', 5),
    file('lock', 8, { kind: 'generated' }),
    file('old', 2, { status: 'removed' }),
    file('big', 501),
  ];
  expect((await pageOf(files, {})).drawn).toEqual({ 'web/a': 5 });
  expect((await pageOf(files, { file: ['web/lock', 'web/old'] }, { room: 12 })).drawn).toEqual({
    'web/lock': 8,
    'web/old': 2,
  });
});

test('a long file is drawn in parts, and a link to a line finds its part', async () => {
  const { shown } = await pageOf([file('big', 2500)], { file: 'web/big', line: '1500' });
  expect(shown.get('web/big')).toMatchObject({ earlier: '1010', later: '2011' });
});

test('a line outside the hunks opens the whole file, except for a reader of hunks only', async () => {
  const query = { file: 'web/a', line: '3' };
  expect((await pageOf([file('a', 5)], query)).drawn).toEqual({ 'web/a': 15 });
  expect((await pageOf([file('a', 5)], { ...query, whole: 'web/a' }, { hasWhole: false })).drawn).toEqual({
    'web/a': 5,
  });
});
