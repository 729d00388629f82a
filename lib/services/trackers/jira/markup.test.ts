import { expect, test } from 'vitest';
import { adfToMarkdown, markdownToAdf, markdownToWiki, wikiToMarkdown } from './markup';

const node = (type, content, attrs = {}) => ({ type, content, attrs });
const text = (words, ...marks) => ({ type: 'text', text: words, marks: marks.map((type) => ({ type })) });
const item = (words, ...more) => node('listItem', [node('paragraph', [text(words)]), ...more]);

test('reads ADF, with nodes that it does not know', () => {
  const doc = node('doc', [
    node('paragraph', [text('Ask ', 'strong'), node('mention', undefined, { text: '@Ben' }), text(' of $& ', 'code')]),
    node('novelty', [
      node('heading', [text('Acceptance')], { level: 3 }),
      node('taskList', [
        node('taskItem', [text('one')], { state: 'TODO' }),
        node('taskList', [node('taskItem', [text('inner')], { state: 'DONE' })]),
      ]),
    ]),
    node('orderedList', [item('first', node('bulletList', [item('deep')])), item('second')]),
    node('codeBlock', [text('- [ ] sample')]),
  ]);
  expect(adfToMarkdown(doc).split('\n\n')).toEqual([
    '**Ask** @Ben `of $&` ',
    '### Acceptance',
    '- [ ] one\n  - [x] inner',
    '1. first\n   - deep\n2. second',
    '```\n- [ ] sample\n```',
  ]);
});

test.for([
  ['h2. Acceptance\r\n* one\r\n** two', '## Acceptance\n- one\n  - two'],
  ['h3.*Acceptance*\n# one\n# [ ] two', '### **Acceptance**\n- one\n- [ ] two'],
  ['(/) met\n(x) unmet\n- [X] met\n[] unmet', '- [x] met\n- [ ] unmet\n- [x] met\n- [ ] unmet'],
  ['{panel:title=Acceptance|bgColor=#fff}\n* one\n{panel}', '### Acceptance\n- one'],
  ['a\n{code:sh}\n# no heading\n* no item\n{code}\nb', 'a\n```\n# no heading\n* no item\n```\nb'],
  ['*Bold* {{a*b*c}} [docs|https://example.test] 2*3*4', '**Bold** `a*b*c` [docs](https://example.test) 2*3*4'],
])('reads the wiki markup %j', ([wiki, markdown]) => {
  expect(wikiToMarkdown(wiki)).toBe(markdown);
});

test.for([
  'One `api`\nand **two** {braces}\n\n# Acceptance\n\n- [ ] one\n- [x] two',
  '- plain\n- [ ] boxed\n\n```\n{ "a": 1 }\n```',
])('what deck writes reads back the same: %j', (markdown) => {
  expect(adfToMarkdown(markdownToAdf(markdown))).toBe(markdown);
  expect(wikiToMarkdown(markdownToWiki(markdown)).replace(/\n+/g, '\n')).toBe(markdown.replace(/\n+/g, '\n'));
});
