import { diffArrays } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { forgeCompareUrl, forgeFileUrl, forgeLineUrl, webAddress } from './forge-links';
import { interdiff } from './interdiff';
import { decodePatch, encodePatch, hunksOf, interleave, isChanged, signOf } from './patch';

function linesBetween(before, after) {
  const edits = [];
  let [from, to] = [0, 0];
  for (const { added, removed, count } of diffArrays(before, after)) {
    if (added || removed)
      edits.push({ before: from, after: to, added: added ? count : 0, removed: removed ? count : 0 });
    from += added ? 0 : count;
    to += removed ? 0 : count;
  }
  const text = (lines) => lines.map((line) => `${line}\n`).join('');
  return interleave(text(before), text(after), edits);
}
const whole = (before, after) => encodePatch(linesBetween([...before], [...after]), true);
const changes = (lines) => lines.filter(isChanged).map((line) => signOf(line) + line.text);

test('a stored patch gives back the same hunks, whether it is whole or not', () => {
  const file = fc.array(fc.constantFrom('a', 'b', 'c', '', '\\', '+x', '-y\r', '\\12'), { maxLength: 60 });
  fc.assert(
    fc.property(file, file, (before, after) => {
      const lines = linesBetween(before, after);
      const hunks = (isWhole) => hunksOf(decodePatch(encodePatch(lines, isWhole))).map((hunk) => hunk.lines);
      expect(decodePatch(encodePatch(lines, true)).flat()).toEqual(lines);
      expect(hunks(false)).toEqual(hunks(true));
      expect(changes(hunks(false).flat())).toEqual(changes(lines));
    }),
    { seed: 17, numRuns: 200 },
  );
});

test('a long file is stored in pieces, and a long line is cut', () => {
  const after = [...Array.from({ length: 5000 }, (_, at) => `${at}`.padEnd(100, '.')), 'x'.repeat(50_000)];
  const patch = encodePatch(linesBetween([], after), false);
  expect(Math.max(...patch.pieces.map(([, , text]) => text.length))).toBeLessThan(250_000);
  const [run, ...others] = decodePatch(patch);
  expect(others).toEqual([]);
  expect(run.at(-1)).toEqual({ before: null, after: 5001, text: 'x'.repeat(2000), cut: 48_000 });
});

test('two versions of a change are compared without what the base did between them', () => {
  expect(changes(interdiff(whole('abcdefg', 'aXcdefg'), whole('abcdefg', 'aXcdeYg')))).toEqual(['-f', '+Y']);
  expect(changes(interdiff(whole('abcdefg', 'aXcdefg'), whole('abcdefgZ', 'aXcYefgZ')))).toEqual(['-d', '+Y']);
  expect(changes(interdiff(whole('abc', 'aXc'), undefined))).toEqual(['-X', '+b']);
  expect(interdiff(whole('abc', 'aXc'), whole('aZc', 'aYc'))).toBeNull();
});

test.each([
  ['git@github.com:acme/api.git', 'https://github.com/acme/api/blob/c0/a%20b/%23.js#L3'],
  ['https://ana:pw@gitlab.acme.io/shop/core/api.git', 'https://gitlab.acme.io/shop/core/api/-/blob/c0/a%20b/%23.js#L3'],
  ['ssh://git@codeberg.org:2222/acme/api', 'https://codeberg.org/acme/api/src/commit/c0/a%20b/%23.js#L3'],
  ['http://127.0.0.1:3000/acme/api.git', 'http://127.0.0.1:3000/acme/api/blob/c0/a%20b/%23.js#L3'],
])('%s has its files at %s', (remote, url) => {
  expect(forgeLineUrl(forgeFileUrl(webAddress(remote), 'c0', 'a b/#.js'), 3)).toBe(url);
});

test('a folder and an alias of SSH have no page', () => {
  expect(['/srv/git/api.git', '../api', 'work:acme/api.git', ''].map(webAddress)).toEqual([null, null, null, null]);
  expect(forgeCompareUrl('https://gitlab.com/a/b', 'x', 'y')).toBe('https://gitlab.com/a/b/-/compare/x...y');
});
