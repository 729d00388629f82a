import { linesOf, type Parsed, type ParsedTest, requireFewTests, torn } from './parsed';

const START = /^running \d+ tests?\r?$/m;
const END = /^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured/;
/** A program's file name ends in a hash, which differs between machines. */
const PROGRAM = /^ +(?:Running (?:unittests )?(\S+) \(.*?([^/]+)-[0-9a-f]{16}\)|Doc-tests (\S+))$/;
const TEST = /^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (?:(ok|FAILED|ignored)(?:, (.*))?$)?/;
const DOC_TEST = /^(\S+) - (.*?) ?\(line (\d+)\)$/;
const STATUS: Record<string, ParsedTest['status']> = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' };

export const isCargo = (text: string): boolean => START.test(text);

interface Program {
  name: string | null;
  /** The file that it was built from. */
  source: string | null;
  lines: string[];
}

/** The output of libtest, the harness of `cargo test`. */
export function parseCargo(text: string): Parsed {
  const tests: ParsedTest[] = [];
  let [program, depth, attempt] = [null as Program | null, 0, 0];
  // `cargo bench` lists each test as ignored.
  let isPartial = /^ +Finished `?bench/m.test(text);
  for (const line of linesOf(text)) {
    const [header, end] = [depth === 0 && PROGRAM.exec(line), END.exec(line)];
    if (header) {
      // The one before has a harness of its own.
      isPartial ||= program !== null;
      program = { name: header[2] ?? header[3] ?? null, source: header[1] ?? null, lines: [] };
    } else if (START.test(line)) {
      depth++;
      program ??= { name: null, source: null, lines: [] };
    } else if (end && depth > 0) {
      // A deeper one is the output of a test that starts a test program itself.
      if (--depth > 0 || !program) continue;
      const [passed = 0, failed = 0, skipped = 0, measured = 0] = end.slice(1).map(Number);
      requireFewTests(tests.length + passed + failed + skipped);
      for (const test of testsOf(program, { passed, failed, skipped })) tests.push({ ...test, attempt });
      [program, attempt, isPartial] = [null, attempt + 1, isPartial || measured > 0];
    } else if (depth === 1) program?.lines.push(line);
  }
  if (depth > 0) throw torn();
  return { tests, isPartial: isPartial || program !== null };
}

function testsOf(program: Program, counts: Record<'passed' | 'failed' | 'skipped', number>): ParsedTest[] {
  const { lines } = program;
  const [outputs, lastList] = [outputsOf(lines), lines.lastIndexOf('failures:')];
  const named = new Map<string, Pick<ParsedTest, 'status' | 'message'>>();
  const firstOutput = lines.findIndex((line) => line === 'failures:' || line === 'successes:');
  for (const line of firstOutput < 0 ? lines : lines.slice(0, firstOutput)) {
    const [, name, word = 'ok', message] = TEST.exec(line) ?? [];
    if (name) named.set(name, { status: STATUS[word] ?? 'passed', message });
  }
  // This list holds also where a test's own output has broken its line, and under `--quiet`.
  for (const line of lastList < 0 ? [] : lines.slice(lastList + 1))
    if (/^ {4}\S/.test(line)) named.set(line.trim(), { status: 'failed', message: outputs.get(line.trim()) });

  const tests = [...named].map(([name, outcome]) => ({ ...placeOf(program, name), ...outcome }));
  return (['passed', 'failed', 'skipped'] as const).flatMap((status) => {
    const own = tests.filter((test) => test.status === status);
    const unnamed = (at: number): ParsedTest => ({ titles: [program.name ?? '', `(test ${at + 1})`], status });
    return Array.from({ length: counts[status] }, (_, at) => own[at] ?? unnamed(at));
  });
}

/** A doc-test's line stays out of its name, which would otherwise change with each edit above it. */
function placeOf({ name: crate, source }: Program, name: string): Pick<ParsedTest, 'titles' | 'files' | 'line'> {
  const [, file, item, line] = DOC_TEST.exec(name) ?? [];
  if (file) return { titles: [crate ?? '', item || file, '(doc-test)'], files: [file], line: Number(line) };
  return { titles: [crate ?? '', ...name.split('::')], files: source?.startsWith('tests/') ? [source] : [] };
}

function outputsOf(lines: readonly string[]): Map<string, string> {
  const outputs = new Map<string, string>();
  let current: string | undefined;
  for (const line of lines) {
    const name = /^---- (.+) stdout ----$/.exec(line)?.[1];
    if (name || line === 'failures:') current = name;
    else if (current && !line.startsWith('note: run with `RUST_BACKTRACE'))
      outputs.set(current, `${outputs.get(current) ?? ''}${line.replace(/^(thread '.*') \(\d+\)/, '$1')}\n`);
  }
  return outputs;
}
