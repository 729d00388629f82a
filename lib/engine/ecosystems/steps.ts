import { appendFileSync, mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type * as z from 'zod';
import type { Ecosystem, StepName } from '@/lib/engine/packs/ecosystems';
import type { Variables } from '@/lib/system/environment';
import { DeckError, formatSource } from '@/lib/system/errors';
import { readFileEnd, readJson } from '@/lib/system/files';
import { LIMITS } from '@/lib/system/limits';
import { collectProblem } from '@/lib/system/problems';
import { secretsIn } from '@/lib/system/secrets';
import { ShellPool } from '@/lib/system/shell';
import { oneLine } from '@/lib/system/words';

interface CommandCall {
  cwd: string;
  /** What it prints is added to this file. */
  log: string;
  vars?: Record<string, string>;
  seconds?: number;
}

const TAIL_BYTES = 8192;
const REASON_LENGTH = 300;
const NOT_FOUND = 127;

/** Runs the commands of ecosystems. Close it after the last. */
export class Steps {
  private readonly shells: ShellPool;

  constructor(
    private readonly vars: Variables,
    private readonly more: { secrets?: readonly string[]; signal?: AbortSignal | undefined } = {},
  ) {
    this.shells = new ShellPool({ ...vars, DECK_NODE: process.execPath });
  }

  /** Gives a step its request, and returns its answer. A step that the ecosystem lacks answers with nothing. */
  async ask<Answer extends z.ZodType>(
    ecosystem: Ecosystem,
    name: StepName,
    request: unknown,
    answer: Answer,
    call: CommandCall,
  ): Promise<z.output<Answer>> {
    const title = `${ecosystem.id}'s ${name}`;
    const dir = mkdtempSync(path.join(tmpdir(), 'deck-step-'));
    try {
      const files = { DECK_REQUEST: path.join(dir, 'request.json'), DECK_ANSWER: path.join(dir, 'answer.json') };
      writeFileSync(files.DECK_REQUEST, JSON.stringify(request));
      const command = commandOf(ecosystem, name);
      if (command) await this.run(title, command, { ...call, vars: { ...call.vars, ...files } });
      const parsed = answer.safeParse(collectProblem([], () => readJson(files.DECK_ANSWER) ?? {}));
      if (parsed.success) return parsed.data;
      const [issue] = parsed.error.issues;
      const message = `${title} gave an answer that deck cannot read (${issue?.path.join('.') || 'JSON'}: ${issue?.message})`;
      throw new DeckError('unavailable', message, `Mend its command at ${formatSource(ecosystem.source)}.`);
    } finally {
      rmSync(dir, { recursive: true, force: true });
    }
  }

  /** Returns the end of what it printed. A failure is an error whose message is a clause. */
  async run(title: string, command: string, { cwd, log, vars = {}, seconds }: CommandCall): Promise<string> {
    const timeoutSeconds = seconds ?? LIMITS.prepareSeconds;
    mkdirSync(path.dirname(log), { recursive: true });
    appendFileSync(log, `--- ${title} in ${cwd}\n`);
    const start = statSync(log).size;
    const secrets = [...secretsIn(this.vars), ...(this.more.secrets ?? [])];
    const job = { command, cwd, vars, timeoutSeconds, logFile: log, secrets, signal: this.more.signal };
    const { exit, ended } = await this.shells.run(job);
    const size = Math.min(statSync(log).size - start, TAIL_BYTES);
    const output = stripVTControlCharacters(readFileEnd(log, size).text).trim();
    if (exit === 0) return output;
    const last = oneLine(output.split('\n').at(-1) ?? '').slice(0, REASON_LENGTH);
    const why = ended === 'timeout' ? `it timed out after ${timeoutSeconds} s` : last || `it exited with ${exit}`;
    const next = exit === NOT_FOUND ? 'Install the program that is missing, and put it on PATH.' : '';
    throw new DeckError('unavailable', `${title} failed: ${why.replace(/\.$/, '')}`, next);
  }

  close(): void {
    this.shells.close();
  }
}

export function commandOf({ steps }: Ecosystem, name: StepName): string | undefined {
  const step = steps[name];
  return step?.command.replaceAll('${pack.dir}', () => step.packDir);
}
