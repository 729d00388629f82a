import { stripVTControlCharacters } from 'node:util';
import { LIMITS } from '@/lib/system/limits';
import { maskCredentials, maskOutput } from '@/lib/system/mask';
import { groupsOf, oneLine, unique } from '@/lib/system/words';
import { linesOf, type Parsed, type ParsedTest } from './formats/parsed';
import type { FileCoverage, TestCase, TestReport } from './schema';
import type { SourceFile, SourceFiles } from './source-files';

/** A report, and the folder that it was found in. */
export type Located = Parsed & { near: string };

interface Assembly {
  sources: SourceFiles;
  secrets: readonly string[];
  /** Only a command that passed can have made up for a failure by trying again. */
  hasPassed: boolean;
}

/** A secret that the limit would cut in two is still seen whole. */
const MASKED_BEYOND = 20_000;
const STACK_LINES = 200;
/** A line of a stack in JavaScript, Java or Rust, then in Go, then in Python. */
const FRAME =
  /^\s*(?:at|❯) .*(?::\d+\)?|\((?:<anonymous>|native|Native Method|index \d+)\))(?: \{)?$|^\t\/.*\.go:\d+(?: \+0x\w+)?$|^\/.*\.py:\d+: in /;
const POSITIONS = [
  /File "([^"]+)", line (\d+)/,
  /(?:^\s*at (?:async )?|\()((?:file:\/\/)?\/.+?\.\w+):(\d+)/,
  /(?:^|[\s(])([^\s():]+\.\w+):(\d+)/,
];

/** Makes one report of all that a check wrote, in the order in which it wrote them. */
export function assemble(reports: readonly Located[], assembly: Assembly): TestReport {
  const given = reports.flatMap(({ tests = [], near }, index) => tests.map((test) => ({ test, near, index })));
  const titles = safeTitles(unique(given.flatMap(({ test }) => test.titles)), assembly);
  const failures = given.filter(({ test }) => test.status === 'failed');
  const others = given.filter(({ test }) => test.status !== 'failed' && test.message);
  const withMessage = new Set([...failures, ...others].slice(0, LIMITS.testMessages));
  const tests = given.map((entry) => {
    const { test, near, index } = entry;
    const detail = detailOf(withMessage.has(entry) ? test : { ...test, message: undefined }, near, assembly);
    return { name: nameOf(test, titles), status: test.status, ...detail, attempt: `${index} ${test.attempt}` };
  });
  const merged = assembly.hasPassed ? withRetriesMerged(tests) : tests;
  const ordered = merged.map(({ attempt, ...test }) => test).sort(by((test) => `${test.repo}\0${test.file}`));
  return { tests: ordered, coverage: coverageOf(reports, assembly.sources) };
}

const by =
  <T>(keyOf: (item: T) => string) =>
  (a: T, b: T): number =>
    keyOf(a) < keyOf(b) ? -1 : Number(keyOf(a) > keyOf(b));

function nameOf({ titles }: ParsedTest, safe: ReadonlyMap<string, string>): string {
  const parts = titles.flatMap((title) => safe.get(title) || []);
  const name = parts.reduce((start, part) => (start.length > LIMITS.testNameLength ? start : `${start} › ${part}`), '');
  return cut(name.slice(' › '.length), LIMITS.testNameLength) || '(no name)';
}

const cut = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;

/** Masked in one pass, since each pass sets up every rule. A key that spans titles would join them, so then each has its own. */
function safeTitles(titles: readonly string[], { sources, secrets }: Assembly): Map<string, string> {
  const plain = titles.map((title) =>
    sources.withoutFolders(oneLine(stripVTControlCharacters(title.slice(0, MASKED_BEYOND)))),
  );
  const together = maskCredentials(plain.join('\n'), secrets).split('\n');
  const masked = together.length === plain.length ? together : plain.map((title) => maskCredentials(title, secrets));
  return new Map(titles.map((title, at) => [title, cut(masked[at] ?? '', LIMITS.testNameLength)]));
}

/** Its file is the one that the report gives, else the first of a unit in its stack. Its line is where it failed there. */
function detailOf(test: ParsedTest, near: string, { sources, secrets }: Assembly): Omit<TestCase, 'name' | 'status'> {
  const lines = linesOf(stripVTControlCharacters((test.message ?? '').slice(0, MASKED_BEYOND)));
  const positions = lines.slice(0, STACK_LINES).map((text): (SourceFile & { line: number }) | null => {
    const [, file, line] = POSITIONS.map((pattern) => pattern.exec(text.slice(0, 500))).find(Boolean) ?? [];
    const found = file && sources.find(test.folder && !file.includes('/') ? [`${test.folder}/${file}`] : [file], near);
    return found ? { ...found, line: Number(line) } : null;
  });
  const own = test.files?.length ? sources.find(test.files, near) : null;
  const position = positions.find((each) => each && (!own || (each.repo === own.repo && each.file === own.file)));
  const { repo = null, file = null } = own ?? position ?? {};
  // Frames of the runner and of libraries say nothing about the failure.
  const text = lines.filter((line, at) => positions[at] || !FRAME.test(line)).join('\n');
  const message =
    text.trim() && cut(sources.withoutFolders(maskOutput(text, secrets)).trim(), LIMITS.testMessageLength);
  return { repo, file, line: position?.line ?? (own && test.line) ?? null, message: message || null };
}

/** A test that failed, and passed when the command started the runner again, is one flaky test. */
function withRetriesMerged<T extends TestCase & { attempt: string }>(tests: T[]): T[] {
  if (tests.every(({ status }) => status !== 'failed')) return tests;
  return groupsOf(tests, ({ name }) => name).flatMap((namesakes) => {
    const failed = namesakes.findLast(({ status }) => status === 'failed');
    if (!failed) return namesakes;
    const same = namesakes.filter(({ file, repo }) => file === null || (file === failed.file && repo === failed.repo));
    const last = same.at(-1);
    if (last?.status !== 'passed' || last.attempt === failed.attempt) return namesakes;
    const tried = new Set(same);
    return [{ ...failed, status: 'flaky' as const }, ...namesakes.filter((each) => !tried.has(each))];
  });
}

function coverageOf(reports: readonly Located[], sources: SourceFiles): FileCoverage[] {
  const keyOf = ({ repo, file }: SourceFile): string => `${repo}\0${file}`;
  const found = reports.flatMap(({ coverage = [], near }) => {
    const placed = coverage.flatMap(({ files, lines }) => {
      const source = sources.find(files, near);
      return source ? [{ ...source, lines }] : [];
    });
    // Where two paths end alike, one is of other code. Unknown is better than wrongly covered.
    return groupsOf(placed, keyOf).flatMap((same) => (same.length > 1 ? same.filter(({ isGuess }) => !isGuess) : same));
  });
  return groupsOf(found, keyOf)
    .map((same) => {
      const ran = new Map<number, boolean>();
      for (const { lines } of same) for (const [line, wasRun] of lines) ran.set(line, wasRun || ran.get(line) === true);
      const all = [...ran.keys()].sort((a, b) => a - b);
      const [{ repo, file }] = same;
      return { repo, file, covered: all.filter((line) => ran.get(line)), missed: all.filter((line) => !ran.get(line)) };
    })
    .sort(by(keyOf));
}
