import { expect, test } from 'vitest';
import { criteriaIn, dependenciesIn, parseChecklist, reposMentioned } from './markdown';

const REPOS = new Set(['api', 'web', '@shop/ui']);

test('a checklist gives ids, states, repositories and lines, and skips code and comments', () => {
  const text =
    '\ufeff- [ ] OPS-12 Fix `api` and `nope`\r\n  * [X] Über the top!\r\n```\r\n- [ ] sample\r\n```\r\n<!--\r\n- [ ] later\r\n-->\r\n- plain\r\n- [ ] 日本語';
  expect(parseChecklist(text, 'TODO.md', 'key', REPOS).tasks).toMatchObject([
    { id: 'OPS-12', status: 'open', repos: ['api'], at: { line: 1 } },
    { id: 'ber-the-top', status: 'done', title: 'Über the top!' },
    { id: expect.stringMatching(/^task-\w{8}$/), at: { line: 10 } },
  ]);
});

const read = (text) => parseChecklist(text, 'TODO.md', 'key', REPOS);

test.each([
  ['Read UTF-8 names (OPS-12)', 'OPS-12'],
  ['UTF-8 names break, see OPS-12', 'OPS-12'],
  ['Move from FOO-2 to BAR-3 [OPS-12](https://example.com/OPS-12)', 'OPS-12'],
  ['**OPS-12** Follow up on (OPS-9)', 'OPS-12'],
  ['Rename `FOO-1` for OPS-12.', 'OPS-12'],
  ['SHA-256: a project of that name', 'SHA-256'],
  ['Use SHA-256 and ISO-8601', 'use-sha-256-and-iso-8601'],
  ['Add RS-232 support', 'add-rs-232-support'],
  ['Patch CVE-2024-1234', 'patch-cve-2024-1234'],
])('the id of %j is %s', (title, id) => {
  expect(read(`- [ ] ${title}`).tasks).toMatchObject([{ id }]);
});

test('a term is a key where the file has other tasks of that project', () => {
  expect(read('- [ ] RS-231 One\n- [ ] RS-232 Two').tasks).toMatchObject([{ id: 'RS-231' }, { id: 'RS-232' }]);
});

test.each([
  ['**OPS-20** bold, *very*', 'OPS-20 bold, very'],
  ['[**OPS-21**](https://example.com/a_(b)) link', 'OPS-21 link'],
  ...['Lint src/**/*.ts and *.js or lib/*', 'Keep `**a**` and __init__.py', '2 * 3 * 4 [OPS-1]'].map((t) => [t, t]),
])('the title of %j is %j', (text, title) => {
  expect(read(`- [ ] ${text}`).tasks).toMatchObject([{ title }]);
});

test.each([
  ...[
    '- [] ',
    '- [\u00a0] ',
    '-\u00a0[ ]\u00a0',
    '- [  ] ',
    '-[ ]',
    '[ ] ',
    '> - [ ] ',
    '• ☐ ',
    '\u001b[31m- [ ] ',
    '\u200b- [ ] ',
  ].map((box) => [box, 'open']),
  ...['- [ x] ', '1) [X ]', '- [✔\ufe0f] ', '☑ '].map((box) => [box, 'done']),
])('%j begins a task that is %s', (box, status) => {
  expect(read(`${box}OPS-1 Do it`)).toMatchObject({ tasks: [{ title: 'OPS-1 Do it', status }], warning: null });
});

test.each([
  ['- [x] A\n- [-] B\n- [/] C', ['done', 'open', 'open'], /"\[-\]" counts as open.*line 3/, 2],
  ['# Plan\n- A\n- [x](a.md) is a link\n- [1] A note\n[…] and so on', [], /holds no task/, undefined],
  ['- [ ] A\n```\n- [ ] B', ['open'], /never closed/, 2],
])('what may be misread in %j is named', (text, statuses, message, line) => {
  const { tasks, warning } = read(text);
  expect([tasks.map(({ status }) => status), warning.message, warning.source.line]).toEqual([
    statuses,
    expect.stringMatching(message),
    line,
  ]);
});

test('repository names match whole', () => {
  expect(reposMentioned('A rapid web-hook for the api. Also @shop/ui, not my_web', REPOS)).toEqual(['api', '@shop/ui']);
});

test.each([
  [
    '## Todo\n- [ ] no\n## Acceptance criteria\n- [x] one\n  - a remark\n### Edge cases\n- [ ] two\n## Notes\n- [ ] no',
    ['one', 'two'],
  ],
  ['**Acceptance:**\n* one\n1. two\n\n**Notes**\n* no', ['one', 'two']],
  ['# Acceptance\n- [ ] one\n- [] two\n- [\u00a0] three\n- [-] four', ['one', 'two', 'three', 'four']],
  ['Acceptance is far off\n- [ ] no', []],
])('criteria in %j', (body, criteria) => {
  expect(criteriaIn(body)).toEqual(criteria);
});

test('a ticket waits for the ids on its "depends on" lines', () => {
  expect(dependenciesIn('See #9.\nDepends on #12, OPS-3 and other/repo#4')).toEqual(['#12', 'OPS-3']);
});
