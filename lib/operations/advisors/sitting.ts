import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import path from 'node:path';
import { type Executor, fallbackOf, requireExecutor } from '@/lib/engine/advisors/executors';
import { type ShownRun, withOutcome } from '@/lib/engine/advisors/outcome';
import { reportMarkdown, summaryMarkdown } from '@/lib/engine/advisors/report';
import { type Call, isOpen, positionSchema, type Run } from '@/lib/engine/advisors/run';
import { usageInWords } from '@/lib/engine/advisors/words';
import type { Mode } from '@/lib/engine/packs/schemas/executors';
import { recordsDir } from '@/lib/engine/workspace/records-dir';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { type Answer, callExecutor, promptFor, type Request } from '@/lib/services/executors';
import { writeText } from '@/lib/system/files';
import { LIMITS } from '@/lib/system/limits';
import { stampOf } from '@/lib/system/names';
import { recordAdvice } from './records';

const CANCEL_POLL_MS = 200;
const SLACK_MS = 60_000;

export const folderOf = ({ knowledge }: Context, id: string): string =>
  path.join(recordsDir(knowledge.location.stateDir), 'advisors', id);
/** A file, because the run may be another process's. */
export const cancelFileOf = (context: Context, id: string): string => path.join(folderOf(context, id), 'cancel');

export function newRun(
  { actor }: Context,
  given: Pick<Run, 'kind' | 'question' | 'seats' | 'budget'> & Partial<Run>,
): Run {
  const started = new Date().toISOString();
  return {
    id: `${stampOf(started)}-${randomBytes(3).toString('hex')}`,
    ...{ status: 'running', by: actor.name, machine: hostname(), pid: process.pid, started, ended: null, due: started },
    ...{ criteria: [], files: [], task: null, consultation: null, moderator: null, round_limit: 1 },
    ...{ calls: [], rulings: [], stopped: null, fallbacks: [], diff: null },
    ...given,
  };
}

type Asking<T> = Omit<Request<T>, 'signal' | 'budget'> & Pick<Call, 'seat' | 'role' | 'round'>;

/** A run while this process works on it. Each call is stored as it starts and ends, so what was paid for is kept. */
export class Sitting {
  private readonly stop = new AbortController();
  private saving: Promise<unknown> = Promise.resolve();
  readonly signal: AbortSignal;

  constructor(
    private readonly context: Context,
    readonly run: Run,
  ) {
    this.signal = AbortSignal.any([this.stop.signal, ...(context.signal ? [context.signal] : [])]);
  }

  /** Runs `work`, which gives the status to end with, and writes the results. */
  async hold(work: () => Promise<Run['status']>): Promise<ShownRun> {
    const { run, context } = this;
    const look = (): void => (existsSync(cancelFileOf(context, run.id)) ? this.stop.abort() : undefined);
    const watch = setInterval(look, CANCEL_POLL_MS);
    Object.assign(run, { status: 'running', pid: process.pid, machine: hostname() });
    let status: Run['status'] = 'interrupted';
    try {
      look();
      status = await work();
    } finally {
      clearInterval(watch);
      run.status = this.signal.aborted && status !== 'done' ? 'cancelled' : status;
      run.ended = isOpen(run) ? null : new Date().toISOString();
      await this.save();
      await writeResults(context, run);
    }
    return withOutcome(run);
  }

  /** Asks an executor by name, and its declared fallback if that one gives no answer. */
  async consult<T>(name: string, mode: Mode, asking: Asking<T>): Promise<Answer<T>> {
    const { knowledge } = this.context;
    const executor = requireExecutor(knowledge, name, mode);
    const answer = await this.ask(executor, asking);
    const standIn = fallbackOf(knowledge, executor, mode);
    if (answer.status === 'answered' || !standIn || this.signal.aborted) return answer;
    this.run.fallbacks.push({ requested: name, ran: standIn.name, why: answer.error ?? answer.status });
    return this.ask(standIn, asking);
  }

  async ask<T>(executor: Executor, { seat, role, round, ...request }: Asking<T>): Promise<Answer<T>> {
    const { run, context, signal } = this;
    const { name, provider, model } = executor;
    const number = run.calls.length + 1;
    const made: Call = {
      ...{ id: `${run.id}.${number}`, executor: name, provider, model, role, seat, round, status: 'running' },
      ...{
        started: new Date().toISOString(),
        ended: null,
        text: '',
        position: null,
        error: null,
        cause: null,
        usage: null,
      },
    };
    run.calls.push(made);
    const due = new Date(Date.now() + (request.timeout ?? executor.timeout) * 1000 + SLACK_MS).toISOString();
    if (due > run.due) run.due = due;
    const stem = path.join(folderOf(context, run.id), 'raw', `${number}-${name}`);
    await writeText(`${stem}.prompt.md`, promptFor(request), { mode: 0o600 });
    await this.save();

    const step = run.kind === 'council' ? `${name} (${role ?? 'moderator'}), round ${round}` : name;
    context.onProgress?.({ step, state: 'started' });
    made.started = new Date().toISOString();
    const answer = await callExecutor(executor, context.env, { ...request, budget: run.budget, signal });
    const { status, error, cause, usage } = answer;
    const position = positionSchema.safeParse(answer.data).data ?? null;
    const text = answer.data === null ? answer.text.slice(0, LIMITS.adviceLength) : '';
    Object.assign(made, { status, error, cause, usage, text, position, ended: new Date().toISOString() });
    await writeText(`${stem}.txt`, answer.raw, { mode: 0o600 });
    await this.save();
    context.onProgress?.({
      step,
      state: status === 'answered' ? 'passed' : 'failed',
      detail: error ?? usageInWords(usage),
    });
    return answer;
  }

  /** In order, so that a later state is never overtaken by an earlier one. */
  private save(): Promise<unknown> {
    const send = (): Promise<unknown> => call(recordAdvice, this.context, { run: structuredClone(this.run) });
    this.saving = this.saving.then(send, send);
    return this.saving;
  }
}

export async function writeResults(context: Context, run: Run): Promise<void> {
  const shown = withOutcome(run);
  const files = {
    'decisions.json': `${JSON.stringify(shown.outcome, null, 2)}\n`,
    ...(run.kind === 'council' && { 'report.md': reportMarkdown(shown), 'summary.md': summaryMarkdown(shown) }),
    ...(run.diff !== null && { 'changes.diff': run.diff }),
  };
  for (const [name, text] of Object.entries(files)) await writeText(path.join(folderOf(context, run.id), name), text);
}
