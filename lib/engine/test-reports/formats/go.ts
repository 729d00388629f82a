import * as z from 'zod';
import { linesOf, type Parsed, type ParsedTest, requireFewTests, requireShallow, torn, Unreadable } from './parsed';

const EVENT = /^\{"(?:Time|Action|ImportPath)":/m;
const PACKAGE_END = /^(ok {2}|FAIL|\? {3})\t(\S+)(.*)$/m;
const TEST_END = /^\s*--- (PASS|FAIL|SKIP): (\S+) \(/;
const TEST_START = /^=== (RUN|CONT|NAME|PAUSE) +(\S*)/;
const BENCHMARK = /^(?:Benchmark\S*\s+\d+\s|fuzz: elapsed)/;
const STATUS: Record<string, ParsedTest['status'] | undefined> = { pass: 'passed', fail: 'failed', skip: 'skipped' };

const eventSchema = z.object({
  Action: z.string(),
  Package: z.string().optional(),
  Test: z.string().optional(),
  Output: z.string().optional(),
  ImportPath: z.string().optional(),
  FailedBuild: z.string().optional(),
});

const hasEvents = (text: string): boolean => EVENT.test(text) && text.includes('"Action":');

export const isGo = (text: string): boolean => hasEvents(text) || PACKAGE_END.test(text);

/** What one package's test program has said so far. */
class PackageRun {
  /** Null while a test runs. */
  readonly tests = new Map<string, { status: ParsedTest['status'] | null; output: string }>();
  output = '';

  test(name: string): { status: ParsedTest['status'] | null; output: string } {
    const test = this.tests.get(name) ?? { status: null, output: '' };
    requireFewTests(this.tests.set(name, test).size);
    return test;
  }

  /** Under `-count`, one failure among several runs is a failure. */
  end(name: string, status: ParsedTest['status']): void {
    const test = this.test(name);
    if (test.status !== 'failed') test.status = status;
  }

  /** A test with subtests is listed only where it failed and none of them did. */
  finish(folder: string, hasFailed: boolean, attempt: number): ParsedTest[] {
    const [parents, explained] = [new Set<string>(), new Set<string>()];
    // A test that never ended was cut short by a panic or the timeout.
    const ended = [...this.tests].flatMap(([name, { status, output }]) =>
      status || hasFailed ? [{ name, status: status ?? 'failed', output, isCutShort: !status }] : [],
    );
    for (const { name, status } of ended) {
      const parts = name.split('/');
      requireShallow(parts.length);
      for (let depth = 1; depth < parts.length; depth++) {
        parents.add(parts.slice(0, depth).join('/'));
        if (status === 'failed') explained.add(parts.slice(0, depth).join('/'));
      }
    }
    const ofPackage = hasFailed ? messageOf(this.output) : '';
    const tests = ended
      .filter(({ name, status }) => !(status === 'failed' ? explained : parents).has(name))
      .map(({ name, status, output, isCutShort }): ParsedTest => {
        const message = status === 'passed' ? undefined : messageOf(output) + (isCutShort ? ofPackage : '');
        return { titles: [folder, ...name.split('/')], status, message, folder, attempt };
      });
    if (hasFailed && tests.every(({ status }) => status !== 'failed'))
      tests.push({ titles: [folder], status: 'failed', message: ofPackage, folder, attempt });
    return tests;
  }
}

const messageOf = (output: string): string =>
  linesOf(output.slice(0, 100_000))
    .filter((line) => !TEST_START.test(line) && !TEST_END.test(line) && !/^(?:PASS|FAIL)(?:$|\t)/.test(line))
    .map((line) => line.replace(/^(?: {4})+(?=\S+\.go:)|^ {4}/, ''))
    .join('\n');

export const parseGo = (text: string): Parsed => (hasEvents(text) ? parseEvents(text) : parseText(text));

function parseEvents(text: string): Parsed {
  const [running, builds] = [new Map<string, PackageRun>(), new Map<string, string>()];
  const tests: ParsedTest[] = [];
  let [attempt, isPartial] = [0, false];
  for (const line of text.split('\n')) {
    if (!EVENT.test(line)) continue;
    const { Action, Package, Test, Output = '', ImportPath = '', FailedBuild = '' } = eventOf(line);
    if (Action === 'build-output') builds.set(ImportPath, (builds.get(ImportPath) ?? '') + Output);
    if (Package === undefined) continue;
    const run = running.get(Package) ?? new PackageRun();
    running.set(Package, run);
    isPartial ||= Test?.startsWith('Benchmark') || BENCHMARK.test(Output);
    const status = STATUS[Action];
    if (Test) run.test(Test).output += Output;
    else run.output += Output;
    if (Test && status) run.end(Test, status);
    if (Test || !status) continue;
    run.output += builds.get(FailedBuild) ?? '';
    for (const test of run.finish(Package, status === 'failed', attempt++)) requireFewTests(tests.push(test));
    running.delete(Package);
  }
  if (running.size > 0 || attempt === 0) throw torn();
  return { tests, isPartial };
}

function eventOf(line: string): z.output<typeof eventSchema> {
  try {
    return eventSchema.parse(JSON.parse(line));
  } catch {
    throw new Unreadable('one of its events is cut off or broken');
  }
}

/** Without `-v`, Go names only the tests that failed, so a package that passed stands for its tests. */
function parseText(text: string): Parsed {
  const tests: ParsedTest[] = [];
  let [run, current, attempt, isPartial] = [new PackageRun(), '', 0, false];
  for (const line of linesOf(text)) {
    const [start, end, last] = [TEST_START.exec(line), TEST_END.exec(line), PACKAGE_END.exec(line)];
    isPartial ||= BENCHMARK.test(line);
    if (start) {
      current = start[2] ?? '';
      if (current) run.test(current);
    } else if (end) {
      current = end[2] ?? '';
      run.end(current, STATUS[end[1]?.toLowerCase() ?? ''] ?? 'failed');
    } else if (last) {
      const [, outcome, name = '', rest = ''] = last;
      const found = run.finish(name, outcome === 'FAIL', attempt);
      const isUnnamed = outcome === 'ok  ' && run.tests.size === 0 && !rest.includes('[no tests to run]');
      if (isUnnamed) found.push({ titles: [name], status: 'passed', attempt });
      for (const test of found) requireFewTests(tests.push(test));
      [run, current, attempt] = [new PackageRun(), '', attempt + 1];
    } else if (current) run.test(current).output += `${line}\n`;
    else run.output += `${line}\n`;
  }
  if (run.tests.size > 0) throw torn();
  return { tests, isPartial };
}
