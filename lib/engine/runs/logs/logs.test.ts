import { appendFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { sandbox } from '@/e2e/support/fixtures';
import { LIMITS } from '@/lib/system/limits';
import { LogFile } from './file';
import { readPage } from './page';
import { failureExcerpt, findText } from './search';
import { createSpanParser, looksLikeError } from './text';

const PAGE = LIMITS.logPageBytes;
const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1} ${'·'.repeat(20)}\n`);
const textOf = ({ spans }) => spans.map(({ text }) => text).join('');

function logWith(content) {
  const file = sandbox({ 'a.log': content }).path('a.log');
  return {
    file,
    page: (position = {}) => LogFile.use(file, (log) => readPage(log, { at: 'end', ...position })),
    search: (query, from = 0) => LogFile.use(file, (log) => findText(log, query, from)),
  };
}

describe('paging', () => {
  test.each([
    ['many lines', numbered(6000).join('')],
    ['one endless line', '€'.repeat(PAGE)],
    ['long lines among empty ones', `\n\na\n${'é'.repeat(PAGE)}\n\n${'b'.repeat(PAGE - 1)}\nend`],
  ])('gives back every line of %s under its number, in both directions', async (_, content) => {
    const log = logWith(content);
    const [forward, backward] = [[await log.page({ from: 0 })], [await log.page()]];
    while (forward.at(-1).to < forward[0].size) forward.push(await log.page({ from: forward.at(-1).to }));
    while (backward[0].from > 0) backward.unshift(await log.page({ before: backward[0].from }));
    for (const pages of [forward, backward]) {
      const lines = [];
      for (const line of pages.flatMap((page) => page.lines)) {
        expect(line.continued).toBe(lines[line.number - 1] !== undefined);
        lines[line.number - 1] = (lines[line.number - 1] ?? '') + textOf(line);
      }
      expect(lines.join('\n') === content.replace(/\n$/, '')).toBe(true);
      expect(Math.max(...pages.map(({ from, to }) => to - from))).toBeLessThanOrEqual(PAGE);
    }
  });

  test('opens at a line, and at the end when there is no such line', async () => {
    const log = logWith(numbered(20_000).join(''));
    for (const line of [1, 2, 5100, 20_000]) {
      const page = await log.page({ line });
      expect(page.focus).toBe(line);
      expect(textOf(page.lines.slice(0, 9).find(({ number }) => number === line))).toContain(`line ${line} `);
    }
    expect(await log.page({ line: 20_001 })).toMatchObject({ opened_at: 'end', focus: null });
  });

  test('opens at the first error, and sees what was written since', async () => {
    const log = logWith(`✔ throws TypeError: on null\n${numbered(9000).join('')}`);
    expect(await log.page({ at: 'failure' })).toMatchObject({ opened_at: 'end' });
    appendFileSync(log.file, `\u001b[31mnot ok\u001b[0m 3\n${numbered(9000).join('')}Error: later\n`);
    expect(await log.page({ at: 'failure' })).toMatchObject({ opened_at: 'failure', focus: 9002 });
  });

  test('an empty log has no lines, and a missing one is not an empty one', async () => {
    const log = logWith('');
    expect(await log.page()).toMatchObject({ size: 0, lines: [] });
    expect(await LogFile.use(`${log.file}.gone`, async () => 'read')).toBeNull();
  });
});

describe('search', () => {
  test('finds what a reader sees: through colours, in any case, not as a pattern, not what was overwritten', async () => {
    const log = logWith('a.b 10%\rdone\naxb\n\u001b[31mA\u001b[0m.B here\r\n');
    expect((await log.search('a.b')).matches).toMatchObject([{ line: 3, before: '', match: 'A.B', after: ' here' }]);
  });

  test('finds a text that lies across two pages of one line', async () => {
    const log = logWith(`${'x'.repeat(PAGE - 3)}needle${'x'.repeat(PAGE)}`);
    const { matches } = await log.search('needle');
    expect(matches).toMatchObject([{ line: 1, match: 'needle' }]);
    expect(textOf((await log.page({ from: matches[0].offset })).lines[0])).toContain('needle');
  });

  test('continues where the first matches ended', async () => {
    const log = logWith(numbered(60).join(''));
    const rest = await log.search('line', (await log.search('line')).next);
    expect([rest.matches[0].line, rest.matches.length, rest.next]).toEqual([51, 10, null]);
  });
});

test('a colour lasts over lines, a progress line keeps its last state, and other escapes go', () => {
  const lines = [
    '\u001b[1;31mred',
    'still\u001b[0m plain',
    '1%\r\u001b[2K50%\u001b[1G100%\r',
    '\u001b]8;;x\u0007a\u0000',
  ];
  const red = { colour: '187, 0, 0', decorations: ['bold'] };
  expect(lines.map(createSpanParser())).toEqual([
    [{ text: 'red', ...red }],
    [{ text: 'still', ...red }, { text: ' plain' }],
    [{ text: '100%' }],
    [{ text: 'a' }],
  ]);
});

test('tells failures from lines that only speak of them', () => {
  const failures = ['a.ts(3,1): error TS2304: no', 'error[E0308]: types', '--- FAIL: TestA', 'E   assert 1 == 2'];
  const others = ['0 errors, 0 failed', '# fail 0', 'ok 1 - reports Error: x', 'compiling error.c'];
  expect([...failures, ...others].filter(looksLikeError)).toEqual(failures);
});

test('a huge log opens at a failure near its end without being read through, and is numbered once counted', async () => {
  const lines = Math.ceil((LIMITS.logCountedBytes + PAGE) / 1024);
  const half = `${'x'.repeat(1023)}\n`.repeat(lines / 2);
  const { file, page } = logWith(`${half}error: in the middle\n${half}error: at the end\n`);
  const focused = ({ lines, focus }) => textOf(lines.find(({ number }) => number === focus));

  const first = await page({ at: 'failure' });
  expect([first.numbered, focused(first)]).toEqual([false, 'error: at the end']);
  await LogFile.use(file, (log) => log.count());
  expect(await page({ at: 'failure' })).toMatchObject({ numbered: true, focus: lines + 2 });
});

describe("a failed check's excerpt", () => {
  const stack = Array.from({ length: 15 }, (_, index) => `    at frame${index} (a.js:1:1)`);
  const excerpt = (...lines) => failureExcerpt(logWith(lines.join('\n')).file, lines.slice(-12).join('\n'));
  const tail = stack.slice(-12);

  test('has the failure and its cause, without the stack between', async () => {
    const passes = numbered(9000).map((line) => line.trim());
    const lines = [
      '✓ throws Error: x',
      '\u001b[31m × adds\u001b[0m',
      ...passes,
      'AssertionError: 29 != 30',
      '',
      '- 30',
    ];
    expect((await excerpt(...lines, ...stack)).split('\n')).toEqual([
      ...[' × adds', ...passes.slice(0, 5), '…'],
      ...['AssertionError: 29 != 30', '- 30', '…'],
      ...tail,
    ]);
  });

  test('repeats nothing, and is the last lines alone where they tell all', async () => {
    expect(await excerpt('✖ adds', '  Error: no', ...stack)).toBe(['✖ adds', '  Error: no', '…', ...tail].join('\n'));
    expect(await excerpt('ok', 'Error: no', 'bye')).toBe('ok\nError: no\nbye');
    expect(await excerpt(...stack)).toBe(tail.join('\n'));
  });
});
