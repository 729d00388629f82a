import { expect, test } from 'vitest';
import { globMatcher } from './glob';

test.each([
  ['*.log', 'deep/in/a.log', true],
  ['**/api.yaml', 'api.yaml', true],
  ['**/api.yaml', 'my-api.yaml', false],
  ['dist/', 'dist/a/b.js', true],
  ['dist', 'distant.js', false],
  ['a.{js,ts}', 'a.js', false],
  ['v[0-9]?', 'v1x', true],
  ['[!a]', 'a', false],
  ['[z-a](', 'z(', false],
])('%s against %s is %s', (pattern, file, matches) => {
  expect(globMatcher([pattern])(file)).toBe(matches);
});
