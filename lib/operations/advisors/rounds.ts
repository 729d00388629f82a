import {
  firstRoundPrompt,
  followUpPrompt,
  moderatorPrompt,
  opinionPrompt,
  reasonToStop,
} from '@/lib/engine/advisors/council';
import { answersOf } from '@/lib/engine/advisors/outcome';
import { positionSchema, type Run, rulingSchema } from '@/lib/engine/advisors/run';
import type { Sitting } from './sitting';

/** Takes a run as far as it can go: to its end, or to the next ruling of the calling agent. */
export const advance = (sitting: Sitting, brief: string): Promise<Run['status']> =>
  sitting.run.kind === 'council' ? council(sitting, brief) : opinions(sitting, brief);

async function opinions(sitting: Sitting, brief: string): Promise<Run['status']> {
  const { run } = sitting;
  const prompt = opinionPrompt(brief);
  await Promise.all(
    run.seats.map(({ seat, executor }) => sitting.consult(executor, 'ask', { seat, role: null, round: 1, prompt })),
  );
  return endingOf(run, 1);
}

async function council(sitting: Sitting, brief: string): Promise<Run['status']> {
  const { run } = sitting;
  for (;;) {
    run.stopped = reasonToStop(run);
    if (run.stopped) return endingOf(run, run.rulings.length);
    if (sitting.signal.aborted) return 'cancelled';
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
      asked.map(({ executor, ...asking }) =>
        sitting.consult(executor, 'council', { ...asking, round, shape: positionSchema }),
      ),
    );
    if (sitting.signal.aborted) return 'cancelled';
    const answered = answersOf(run).length;
    if (answered < 2) {
      run.stopped = 'With fewer than two answers there was nothing to moderate.';
      return answered === 0 ? 'failed' : 'partial';
    }
    if (run.moderator === null) return 'waiting';
    const asking = { seat: null, role: null, round, prompt: moderatorPrompt(brief, run), shape: rulingSchema };
    const { data: ruling } = await sitting.consult(run.moderator, 'council', asking);
    if (!ruling) {
      run.stopped = `The moderator gave no ruling on round ${round}.`;
      return 'partial';
    }
    run.rulings.push(ruling);
  }
}

/** Complete only if every seat answered in every round. */
function endingOf(run: Run, rounds: number): Run['status'] {
  const given = run.calls.filter(({ seat, status }) => seat !== null && status === 'answered').length;
  if (given === 0) return 'failed';
  return given === run.seats.length * rounds ? 'done' : 'partial';
}
