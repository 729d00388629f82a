import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import path from 'node:path';
import {
  firstRoundPrompt,
  followUpPrompt,
  moderatorPrompt,
  opinionPrompt,
  reasonToStop,
} from '@/lib/engine/advisors/council';
import { type Executor, fallbackOf, requireExecutor } from '@/lib/engine/advisors/executors';
import { answersOf, type RunWithOutcome, usageInWords, withOutcome } from '@/lib/engine/advisors/outcome';
import { reportMarkdown, summaryMarkdown } from '@/lib/engine/advisors/report';
import { type AdvisorRun, type ExecutorCall, isOpen, positionSchema, rulingSchema } from '@/lib/engine/advisors/run';
import type { Mode } from '@/lib/engine/packs/schemas/executors';
import { recordsDir } from '@/lib/engine/workspace/records-dir';
import { call } from '@/lib/operations/call';
import type { Context } from '@/lib/operations/context';
import { type Answer, callExecutor, promptFor, type Request } from '@/lib/services/executors';
import { writeText } from '@/lib/system/files';
import { LIMITS } from '@/lib/system/limits';
import { compactTimestamp } from '@/lib/system/names';
import { recordAdvice } from './runs';

const CANCEL_POLL_MS = 200;
const SLACK_MS = 60_000;

export const runFolder = ({ knowledge }: Context, id: string): string =>
  path.join(recordsDir(knowledge.location.stateDir), 'advisors', id);
/** A file, because the run may be another process's. */
export const cancelFileOf = (context: Context, id: string): string => path.join(runFolder(context, id), 'cancel');

export function newRun(
  { actor }: Context,
  given: Pick<AdvisorRun, 'kind' | 'question' | 'seats' | 'budget'> & Partial<AdvisorRun>,
): AdvisorRun {
  const started = new Date().toISOString();
  return {
    id: `${compactTimestamp(started)}-${randomBytes(3).toString('hex')}`,
    status: 'running',
    by: actor.name,
    machine: hostname(),
    pid: process.pid,
    started,
    ended: null,
    due: started,
    criteria: [],
    files: [],
    task: null,
    consultation: null,
    moderator: null,
    round_limit: 1,
    calls: [],
    rulings: [],
    stopped: null,
    fallbacks: [],
    diff: null,
    ...given,
  };
}

type SeatRequest<T> = Omit<Request<T>, 'signal' | 'budget'> & Pick<ExecutorCall, 'seat' | 'role' | 'round'>;

/** A run while this process works on it. Each call is stored as it starts and ends, so what was paid for is kept. */
export class AdvisorRunner {
  private readonly stop = new AbortController();
  private saving: Promise<unknown> = Promise.resolve();
  readonly signal: AbortSignal;

  constructor(
    private readonly context: Context,
    readonly run: AdvisorRun,
  ) {
    this.signal = AbortSignal.any([this.stop.signal, ...(context.signal ? [context.signal] : [])]);
  }

  /** Runs `work`, which gives the status to end with, and writes the results. */
  async execute(work: () => Promise<AdvisorRun['status']>): Promise<RunWithOutcome> {
    const { run, context } = this;
    const checkCancelled = (): void => (existsSync(cancelFileOf(context, run.id)) ? this.stop.abort() : undefined);
    const watch = setInterval(checkCancelled, CANCEL_POLL_MS);
    Object.assign(run, { status: 'running', pid: process.pid, machine: hostname() });
    let status: AdvisorRun['status'] = 'interrupted';
    try {
      checkCancelled();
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
  async askWithFallback<T>(name: string, mode: Mode, request: SeatRequest<T>): Promise<Answer<T>> {
    const { knowledge } = this.context;
    const executor = requireExecutor(knowledge, name, mode);
    const answer = await this.ask(executor, request);
    const fallback = fallbackOf(knowledge, executor, mode);
    if (answer.status === 'answered' || !fallback || this.signal.aborted) return answer;
    this.run.fallbacks.push({ requested: name, ran: fallback.name, why: answer.error ?? answer.status });
    return this.ask(fallback, request);
  }

  async ask<T>(executor: Executor, { seat, role, round, ...request }: SeatRequest<T>): Promise<Answer<T>> {
    const { run, context, signal } = this;
    const { name, provider, model } = executor;
    const number = run.calls.length + 1;
    const made: ExecutorCall = {
      id: `${run.id}.${number}`,
      executor: name,
      provider,
      model,
      role,
      seat,
      round,
      status: 'running',
      started: new Date().toISOString(),
      ended: null,
      text: '',
      position: null,
      error: null,
      cause: null,
      usage: null,
    };
    run.calls.push(made);
    const due = new Date(Date.now() + (request.timeout ?? executor.timeout) * 1000 + SLACK_MS).toISOString();
    if (due > run.due) run.due = due;
    const stem = path.join(runFolder(context, run.id), 'raw', `${number}-${name}`);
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

export async function writeResults(context: Context, run: AdvisorRun): Promise<void> {
  const result = withOutcome(run);
  const files = {
    'decisions.json': `${JSON.stringify(result.outcome, null, 2)}\n`,
    ...(run.kind === 'council' && { 'report.md': reportMarkdown(result), 'summary.md': summaryMarkdown(result) }),
    ...(run.diff !== null && { 'changes.diff': run.diff }),
  };
  for (const [name, text] of Object.entries(files)) await writeText(path.join(runFolder(context, run.id), name), text);
}

/** Takes a run as far as it can go: to its end, or to the next ruling of the calling agent. */
export const runRounds = (runner: AdvisorRunner, brief: string): Promise<AdvisorRun['status']> =>
  runner.run.kind === 'council' ? runCouncil(runner, brief) : collectOpinions(runner, brief);

async function collectOpinions(runner: AdvisorRunner, brief: string): Promise<AdvisorRun['status']> {
  const { run } = runner;
  const prompt = opinionPrompt(brief);
  await Promise.all(
    run.seats.map(({ seat, executor }) =>
      runner.askWithFallback(executor, 'ask', { seat, role: null, round: 1, prompt }),
    ),
  );
  return finalStatus(run, 1);
}

async function runCouncil(runner: AdvisorRunner, brief: string): Promise<AdvisorRun['status']> {
  const { run } = runner;
  for (;;) {
    run.stopped = reasonToStop(run);
    if (run.stopped) return finalStatus(run, run.rulings.length);
    if (runner.signal.aborted) return 'cancelled';
    const round = run.rulings.length + 1;
    // All prompts are made before any call starts, so nobody sees an answer of the same round.
    const asked =
      round === 1
        ? run.seats.map((each) => ({ ...each, prompt: firstRoundPrompt(brief, each.role) }))
        : answersOf(run).map(({ seat, executor, role }) => ({
            seat,
            executor,
            role,
            prompt: followUpPrompt(brief, run, seat ?? '', role),
          }));
    await Promise.all(
      asked.map(({ executor, ...request }) =>
        runner.askWithFallback(executor, 'council', { ...request, round, shape: positionSchema }),
      ),
    );
    if (runner.signal.aborted) return 'cancelled';
    const answered = answersOf(run).length;
    if (answered < 2) {
      run.stopped = 'With fewer than two answers there was nothing to moderate.';
      return answered === 0 ? 'failed' : 'partial';
    }
    if (run.moderator === null) return 'waiting';
    const request = { seat: null, role: null, round, prompt: moderatorPrompt(brief, run), shape: rulingSchema };
    const { data: ruling } = await runner.askWithFallback(run.moderator, 'council', request);
    if (!ruling) {
      run.stopped = `The moderator gave no ruling on round ${round}.`;
      return 'partial';
    }
    run.rulings.push(ruling);
  }
}

/** Complete only if every seat answered in every round. */
function finalStatus(run: AdvisorRun, rounds: number): AdvisorRun['status'] {
  const given = run.calls.filter(({ seat, status }) => seat !== null && status === 'answered').length;
  if (given === 0) return 'failed';
  return given === run.seats.length * rounds ? 'done' : 'partial';
}
