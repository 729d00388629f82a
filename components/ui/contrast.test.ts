import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const css = readFileSync('app/globals.css', 'utf8');
const TONES = ['accent', 'good', 'warn', 'bad'];
const GROUNDS = ['canvas', 'surface', 'subtle'];
const PAIRS = [
  ...['ink', 'muted', 'faint'].flatMap((text) =>
    [...GROUNDS, ...TONES.map((tone) => `${tone}-soft`)].map((ground) => [text, ground]),
  ),
  ...TONES.flatMap((tone) => [...GROUNDS, `${tone}-soft`].map((ground) => [tone, ground])),
  ['on-accent', 'accent'],
  ...['ink', ...['keyword', 'string', 'constant', 'name', 'comment'].map((name) => `syntax-${name}`)].flatMap((text) =>
    ['surface', 'warn-soft', 'added', 'added-word', 'removed', 'removed-word'].map((ground) => [text, ground]),
  ),
  ...['faint', 'good', 'bad'].flatMap((text) => ['added', 'removed'].map((ground) => [text, ground])),
];

function luminance(token, theme) {
  const hex = css.match(`--color-${token}: light-dark\\(#(?<light>\\w+), #(?<dark>\\w+)\\)`).groups[theme];
  const [red, green, blue] = [...Buffer.from(hex, 'hex')]
    .map((byte) => byte / 255)
    .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

test.each(['light', 'dark'])('text colours reach WCAG AA in the %s theme', (theme) => {
  const weak = PAIRS.filter((pair) => {
    const [darker, lighter] = pair.map((token) => luminance(token, theme)).sort((a, b) => a - b);
    return (lighter + 0.05) / (darker + 0.05) < 4.5;
  });
  expect(weak).toEqual([]);
});
