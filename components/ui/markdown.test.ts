import { renderToStaticMarkup } from 'react-dom/server';
import { expect, test } from 'vitest';
import { InlineMarkdown, Markdown } from './markdown';

const html = (text) => renderToStaticMarkup(Markdown({ text }));

test('Markdown is set, with links for http, https and mailto', () => {
  const page = html('**a** & `b<c`\n\n- [d](https://example.com/?a=1&b=2)\n- <mailto:ada@example.com>');
  expect(page).toContain('<strong>a</strong> &amp; ');
  expect(page).toContain('b&lt;c</code>');
  expect(page.match(/href="[^"]*"/g)).toEqual([
    'href="https://example.com/?a=1&amp;b=2"',
    'href="mailto:ada@example.com"',
  ]);
});

test.each([
  '<script>alert(1)</script>',
  'a <img src=x onerror=alert(1)>',
  '[a](javascript:alert(1)) [b](JaVaScRiPt&#58;alert(1)) <javascript:alert(1)>',
  '[a]\n\n[a]: data:text/html,x',
  '[a](//example.com) [b](/sign-in) ![c](x.png)',
])('%j makes no link, image or script', (text) => {
  expect(html(text)).not.toMatch(/<(a|img|script)\b/);
});

test('an image is a link, and is not loaded', () => {
  expect(html('![plan](https://example.com/a.png)')).toMatch(
    /<p><a href="https:\/\/example.com\/a.png"[^>]*>plan<\/a><\/p>/,
  );
});

test.each(['>', '- ', '1. ', '*a ', '> - '])('%j, repeated without end, loses no text', (mark) => {
  for (const count of [900, 4000]) expect(html(`${mark.repeat(count)}end`)).toContain('end');
});

test('inside a line, blocks run on and no mark shows', () => {
  const page = renderToStaticMarkup(
    InlineMarkdown({ text: '## Use a queue\n\n- It is **safe**\n- <b>\n\n```js\nput()\n```' }),
  );
  expect(page).toMatch(
    /^<strong>Use a queue<\/strong> It is <strong>safe<\/strong> · &lt;b&gt; <code[^>]*>put\(\)<\/code>$/,
  );
});
