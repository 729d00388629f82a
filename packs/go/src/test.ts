// `go test` names the tests that passed only under -json. So it runs with that, and prints what it would have.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createWriteStream, type WriteStream } from 'node:fs';
import { constants } from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { type Mode, Printer } from './test-output';

/** These print something else than tests, or measure what -json would disturb. */
const OTHER_WORK = /^--?(?:(?:bench|fuzz|list|exec|c|n|x|h|help)(?:=|$)|(?:json|v)=|test\.)/;
const TAKES_NO_VALUE = /=|^--?(?:a|v|json|race|msan|asan|cover|short|failfast|fullpath|trimpath|work|modcacherw)$/;

/** Null where the command is left as it is. */
export function modeOf(args: readonly string[], GOFLAGS = ''): Mode | null {
  const own = args.includes('-args') ? args.slice(0, args.indexOf('-args')) : args;
  const flags = [...own, ...GOFLAGS.split(' ')];
  const has = (pattern: RegExp): boolean => flags.some((flag) => pattern.test(flag));
  if (has(OTHER_WORK)) return null;
  const isValue = (at: number): boolean =>
    Boolean(own[at - 1]?.startsWith('-')) && !TAKES_NO_VALUE.test(own[at - 1] ?? '');
  const namesPackages = own.some((arg, at) => !arg.startsWith('-') && !isValue(at));
  return { isJson: has(/^--?json$/), isVerbose: has(/^--?v$/), namesPackages };
}

export async function runTests(args: readonly string[]): Promise<void> {
  const { DECK_REPORTS = '', ...env } = process.env;
  const mode = modeOf(args, env.GOFLAGS);
  // -C has to be the first flag.
  const first = args[0] === '-C' ? 2 : Number(args[0]?.startsWith('-C=') ?? false);
  const go = spawn('go', ['test', ...(mode ? args.toSpliced(first, 0, '-json') : args)], {
    env,
    stdio: ['inherit', mode ? 'pipe' : 'inherit', 'inherit'],
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGQUIT'] as const) process.on(signal, () => go.kill(signal));
  const ended = once(go, 'close');
  const printer = mode && new Printer(mode, process.stdout, process.stderr);
  if (go.stdout && printer) {
    const file = path.join(DECK_REPORTS, `go-${process.pid}-${Date.now()}.json`);
    let report: WriteStream | undefined;
    // Neither a full disk nor a reader that has left decides the outcome.
    process.stdout.on('error', () => {});
    for await (const line of createInterface({ input: go.stdout })) {
      report ??= createWriteStream(file).on('error', () => {});
      report.write(`${line}\n`);
      printer.print(line);
    }
    report?.end();
  }
  const [code, signal] = (await ended) as [number | null, NodeJS.Signals];
  printer?.finish();
  process.exitCode = code ?? 128 + constants.signals[signal];
}
