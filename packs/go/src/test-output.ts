// Turns the events of `go test -json` back into what the command prints without that flag.
import * as z from 'zod';

export interface Mode {
  isJson: boolean;
  isVerbose: boolean;
  /** Go then prints only one line for a package that passes. */
  namesPackages: boolean;
}

const eventSchema = z.object({
  Action: z.string(),
  Package: z.string().default(''),
  Test: z.string().default(''),
  Output: z.string().default(''),
});
type Event = z.output<typeof eventSchema>;

interface Stream {
  write(text: string): unknown;
}

const FRAME = /^=== (?:RUN|PAUSE|CONT|NAME|ATTR) /;
const RESULT = /^\s*--- (?:PASS|FAIL|SKIP): /;

function eventOf(line: string): Event | null {
  try {
    return eventSchema.parse(JSON.parse(line));
  } catch {
    return null;
  }
}

export class Printer {
  /** Packages run side by side, and are printed in the order in which they started. */
  private readonly waiting = new Map<string, { events: Event[]; end: string | null }>();
  private hasFailed = false;

  constructor(
    private readonly mode: Mode,
    private readonly stdout: Stream,
    private readonly stderr: Stream,
  ) {}

  print(line: string): void {
    const event = this.mode.isJson ? null : eventOf(line);
    if (!event) this.stdout.write(`${line}\n`);
    else if (!event.Package) this.stderr.write(event.Output);
    else this.add(event);
  }

  finish(): void {
    for (const { events } of this.waiting.values()) this.stdout.write(textOf(events));
    if (this.hasFailed && this.mode.namesPackages) this.stdout.write('FAIL\n');
  }

  private add(event: Event): void {
    const own = this.waiting.get(event.Package) ?? { events: [], end: null };
    this.waiting.set(event.Package, own);
    own.events.push(event);
    if (!event.Test && /^(?:pass|fail|skip)$/.test(event.Action)) own.end = event.Action;
    this.hasFailed ||= own.end === 'fail';
    for (const [name, { events, end }] of this.waiting) {
      if (this.mode.isVerbose) this.stdout.write(textOf(events.splice(0)));
      if (!end) break;
      const isOneLine = end !== 'fail' && this.mode.namesPackages;
      this.stdout.write(isOneLine ? (events.findLast(({ Output }) => Output)?.Output ?? '') : withoutPasses(events));
      this.waiting.delete(name);
    }
  }
}

const textOf = (events: readonly Event[]): string => events.map(({ Output }) => Output).join('');

/** Go holds a test's log back, and prints it below the line that says that it failed. */
function withoutPasses(events: readonly Event[]): string {
  const logs = new Map<string, string>();
  const results = new Map<string, string>();
  let text = '';
  for (const { Action, Test, Output } of events) {
    const parent = Test.slice(0, Math.max(0, Test.lastIndexOf('/')));
    if (FRAME.test(Output)) continue;
    if (Test && RESULT.test(Output)) results.set(Test, Output.trimStart());
    else if (Test && Output.startsWith('    ')) logs.set(Test, (logs.get(Test) ?? '') + Output);
    else if (Test && results.get(Test)?.startsWith('--- FAIL') && Output) {
      // A panic, or an example's "got" and "want", follows that line.
      text += `${results.get(Test)}${logs.get(Test) ?? ''}${Output}`;
      for (const each of [results, logs]) each.delete(Test);
    } else text += Output;
    if (!Test || !/^(?:pass|fail|skip)$/.test(Action)) continue;
    const whole = Action === 'fail' ? (results.get(Test) ?? '') + (logs.get(Test) ?? '') : '';
    for (const each of [results, logs]) each.delete(Test);
    if (parent) logs.set(parent, (logs.get(parent) ?? '') + whole.replace(/^(?=.)/gm, '    '));
    else text += whole;
  }
  return text;
}
