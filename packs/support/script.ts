// What the scripts of the shipped ecosystem packs have in common.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import type * as z from 'zod';
import {
  type BuildRequest,
  buildRequestSchema,
  type proveAnswerSchema,
  type RootRequest,
  type readAnswerSchema,
  readRequestSchema,
  rootRequestSchema,
  type StepAnswer,
} from '@/lib/engine/ecosystems/protocol';

export type ReadAnswer = z.input<typeof readAnswerSchema>;
export type FoundPackage = ReadAnswer['packages'][number];
type Step<Request, Answer> = (request: Request) => Answer | Promise<Answer>;
type Optional = Partial<StepAnswer> | undefined;

interface Script {
  read: Step<z.output<typeof readRequestSchema>, ReadAnswer>;
  prepare?: Step<RootRequest, Optional>;
  refresh?: Step<RootRequest, Optional>;
  build?: Step<BuildRequest, Optional>;
  link?: Step<RootRequest, Optional>;
  prove?: Step<RootRequest, z.input<typeof proveAnswerSchema>>;
  /** Prints them. */
  versions?: () => void;
}

/** Ends a step. Its message is the log's last line, which deck shows as the reason. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly exit = 1,
  ) {
    super(message);
  }
}

/** Runs the step that the command line names. */
export async function serve(script: Script): Promise<void> {
  const { DECK_REQUEST, DECK_ANSWER } = process.env;
  const request = (): unknown => JSON.parse(readFileSync(DECK_REQUEST ?? '', 'utf8'));
  const inRoot = (step: Step<RootRequest, unknown> | undefined) => () => step?.(rootRequestSchema.parse(request()));
  const steps: Record<string, (() => unknown) | undefined> = {
    read: () => script.read(readRequestSchema.parse(request())),
    build: () => script.build?.(buildRequestSchema.parse(request())),
    ...{ prepare: inRoot(script.prepare), refresh: inRoot(script.refresh) },
    ...{ link: inRoot(script.link), prove: inRoot(script.prove), versions: script.versions },
  };
  try {
    const step = steps[process.argv[2] ?? ''];
    if (!step) throw new Failure(`Name one of these steps: ${Object.keys(steps).join(', ')}.`);
    const answer = await step();
    if (answer && DECK_ANSWER) writeFileSync(DECK_ANSWER, JSON.stringify(answer));
  } catch (error) {
    if (!(error instanceof Failure)) console.error(error);
    console.error(error instanceof Error ? error.message : error);
    process.exitCode = error instanceof Failure ? error.exit : 1;
  }
}

interface ToolOptions {
  cwd?: string;
  vars?: Record<string, string>;
}

interface ToolOutcome {
  ok: boolean;
  stdout: string;
  stderr: string;
}

const NOT_FOUND = 127;

/** Runs a program, and keeps what it prints. Only a missing program is a failure. */
export function tryTool(program: string, args: readonly string[], options: ToolOptions = {}): ToolOutcome {
  return start(program, args, options, 'pipe');
}

/** Runs a program with its output in the log. */
export function runTool(program: string, args: readonly string[], options: ToolOptions = {}): void {
  const line = [program, ...args].join(' ');
  console.log(`$ ${line}`);
  if (!start(program, args, options, 'inherit').ok) throw new Failure(`"${line}" did not succeed`);
}

/** What a program prints. */
export function askTool(program: string, args: readonly string[], options: ToolOptions = {}): string {
  const { ok, stdout, stderr } = tryTool(program, args, options);
  if (ok) return stdout;
  console.error(`${stdout}${stderr}`.trim());
  throw new Failure(`"${[program, ...args].join(' ')}" did not succeed`);
}

function start(
  program: string,
  args: readonly string[],
  { cwd, vars }: ToolOptions,
  output: 'pipe' | 'inherit',
): ToolOutcome {
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    ...{ cwd, env: { ...process.env, ...vars }, encoding: 'utf8', maxBuffer: 2 ** 30 },
    stdio: ['ignore', output, output],
  });
  if (error && 'code' in error && error.code === 'ENOENT') throw new Failure(`${program} is not installed`, NOT_FOUND);
  if (error) throw error;
  return { ok: status === 0, stdout: stdout ?? '', stderr: stderr ?? '' };
}

const NOT_PACKAGES =
  /(?:^|\/)(?:\.[^/]+|node_modules|vendor|third_party|site-packages|(?:__)?(?:fixtures?|tests?)(?:__)?|testdata|templates?|examples?)\//;

/** Whether a manifest that no workspace lists is someone else's code, or a sample. */
export const isSample = (manifest: string): boolean => NOT_PACKAGES.test(manifest);

/** The series of a version whose first part that is not 0 decides compatibility. Null for any other text. */
export function seriesOf(version: string | null | undefined): number[] | null {
  const parts = /^v?(\d+(?:\.\d+){0,2})/
    .exec(version ?? '')?.[1]
    ?.split('.')
    .map(Number);
  const first = parts?.findIndex((part) => part > 0) ?? -1;
  return parts && first >= 0 ? parts.slice(0, first + 1) : null;
}
