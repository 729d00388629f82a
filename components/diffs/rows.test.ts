import { renderToStaticMarkup } from 'react-dom/server';
import { expect, test } from 'vitest';
import { rowsOf } from './rows';
import { createColourer } from './syntax';
import { visible } from './visible';

function linesOf(...rows) {
  let [before, after] = [0, 0];
  return rows.map((row) => ({
    before: row[0] === '+' ? null : ++before,
    after: row[0] === '-' ? null : ++after,
    text: row.slice(1),
  }));
}

const picked = (rows, isPicked) =>
  rows.map(({ segments }) =>
    segments
      .filter(isPicked)
      .map(({ text }) => text)
      .join(''),
  );

test('the words that differ are marked, in a line that is much like the one it replaces', () => {
  const lines = linesOf(
    '-total(price, 0.19);',
    '-return null;',
    '+// Rates differ.',
    '+total(price, rate);',
    '+throw error;',
  );
  const [rows] = rowsOf('a.js', [lines], createColourer(60_000));
  expect(picked(rows, ({ changed }) => changed)).toEqual(['0.19', '', '', 'rate', '']);
  expect(picked(rows, () => true)).toEqual(lines.map(({ text }) => text));
});

test('each side is coloured by itself, so a removed comment mark leaves the new code alone', () => {
  const [rows] = rowsOf(
    'src/a.ts',
    [linesOf('-/* old', '-more */', '+const a = 1;', ' // kept')],
    createColourer(60_000),
  );
  expect(picked(rows, ({ colour }) => colour === 'comment')).toEqual(['/* old', 'more */', '', '// kept']);
  expect(picked(rows, ({ colour }) => colour === 'keyword')[2]).toBe('const');
});

test('an unknown language and a spent budget give plain lines, and colours come back afterwards', () => {
  expect(createColourer()('a.constructor', [['const a']])).toEqual([]);
  expect(createColourer(1)('a.cpp', [Array(5000).fill('int a(b c, '.repeat(50))])).toEqual([]);
  expect(createColourer(0)('a.js', [['const a']])).toEqual([]);
  expect(createColourer(60_000)('a.cpp', [['return']])).toEqual([[[{ text: 'return', colour: 'keyword' }]]]);
});

test('a carriage return shows only where some lines lack it', () => {
  const texts = (...rows) => rowsOf('a', [linesOf(...rows)], createColourer())[0].map(({ text }) => text);
  expect(texts(' a\r', '+b\r')).toEqual(['a', 'b']);
  expect(texts('-a', '+a\r')).toEqual(['a', 'a\r']);
});

test('hidden characters are named, however many there are', () => {
  const shown = (text) => renderToStaticMarkup(visible(text)).replace(/<span[^>]*>(.*?)<\/span>/g, '[$1]');
  expect(shown('a\u202Eb\u200B\r\u001b[0m\u3164<i>')).toBe('a[U+202E]b[U+200B][CR][ESC][0m[U+3164]&lt;i&gt;');
  expect(shown('\ta é 👩‍💻 ❤️')).toBe('\ta é 👩‍💻 ❤️');
  expect(shown('x\u2066'.repeat(22))).toBe(`${'x[U+2066]'.repeat(20)}x\uFFFDx\uFFFD`);
});
