import { expect, test } from 'vitest';
import { criteriaIn, dependenciesIn, mentioned, parseChecklist } from './markdown';

const REPOS = new Set(['api', 'web', '@shop/ui']);

test('a checklist gives ids, states, repositories and lines, and skips code and comments', () => {
  const text =
    '\ufeff- [ ] OPS-12 Fix `api` and `nope`\r\n  * [X] Über the top!\r\n```\r\n- [ ] sample\r\n```\r\n<!--\r\n- [ ] later\r\n-->\r\n- plain\r\n- [ ] 日本語';
  expect(parseChecklist(text, 'TODO.md', 'key', REPOS)).toMatchObject([
    { id: 'OPS-12', status: 'open', repos: ['api'], at: { line: 1 } },
    { id: 'ber-the-top', status: 'done', title: 'Über the top!' },
    { id: expect.stringMatching(/^task-\w{8}$/), at: { line: 10 } },
  ]);
});

test('repository names match whole', () => {
  expect(mentioned('A rapid web-hook for the api. Also @shop/ui, not my_web', REPOS)).toEqual(['api', '@shop/ui']);
});

test.each([
  [
    '## Todo\n- [ ] no\n## Acceptance criteria\n- [x] one\n  - a remark\n### Edge cases\n- [ ] two\n## Notes\n- [ ] no',
    ['one', 'two'],
  ],
  ['**Acceptance:**\n* one\n1. two\n\n**Notes**\n* no', ['one', 'two']],
  ['Acceptance is far off\n- [ ] no', []],
])('criteria in %j', (body, criteria) => {
  expect(criteriaIn(body)).toEqual(criteria);
});

test('a ticket waits for the ids on its "depends on" lines', () => {
  expect(dependenciesIn('See #9.\nDepends on #12, OPS-3 and other/repo#4')).toEqual(['#12', 'OPS-3']);
});
