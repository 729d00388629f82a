import path from 'node:path';
import { allSources } from '@/lib/engine/board/sources';
import { serverSettings } from '@/lib/engine/hosting/collection-settings';
import { Keeper, newBranch } from '@/lib/engine/hosting/keeper';
import type { Aside, Delivery, Ledger } from '@/lib/engine/hosting/ledger';
import { TROUBLES } from '@/lib/engine/hosting/troubles';
import { Knowledge } from '@/lib/engine/knowledge';
import { sharedDir } from '@/lib/engine/metrics/store';
import type { Finish } from '@/lib/operations/audit';
import type { Context } from '@/lib/operations/context';
import type { AuditNote } from '@/lib/operations/operation';
import { DeckError, messageOf } from '@/lib/system/errors';
import { isInside, readText } from '@/lib/system/files';
import type { Problem } from '@/lib/system/problems';
import { currentGuard, hideEdit, showEdits, type WriteGuard, withWriteGuard } from '@/lib/system/write-guard';
import { advanceBranches } from './branches';
import { authorOf, commitMessage, type Step } from './message';

/** A remote that has just taken its whole time to fail is left to the timer, so that edits stay quick. */
const LEAVE_ALONE_MS = 30_000;

/** Runs a call on a team server. What it writes into the clone, with the calls inside it, becomes one commit. */
export async function asEdit<T>(context: Context, operation: string, work: (edit: Edit) => Promise<T>): Promise<T> {
  const outer = currentGuard();
  if (outer instanceof Edit && !outer.isOver) return work(outer);
  const edit = new Edit(context, operation);
  // Also after a failure: what was written by then stays, as it would on a laptop.
  return withWriteGuard(edit, () => work(edit)).finally(() => edit.end());
}

/** It costs nothing until the first write into the clone. From then on it holds the clone's lock. */
export class Edit implements WriteGuard {
  isOver = false;
  private begun: Promise<{ keeper: Keeper; knowledge: Knowledge; isCurrent: boolean }> | undefined;
  private readonly admitted = new Set<string>();
  private readonly steps: Step[] = [];
  private readonly outcomes: ((ending: Record<string, unknown> | Error) => void)[] = [];
  private needsReview = false;

  constructor(
    private readonly context: Context,
    private readonly operation: string,
  ) {}

  async admit(file: string): Promise<void> {
    const { location } = this.context.knowledge;
    if (this.admitted.has(file) || isInside(location.stateDir, file) || !location.hosted) return;
    const top = location.hosted.clone;
    if (!isInside(top, file)) return this.requireNoOtherCollection(file);
    if (this.isOver) throw new Error(`${this.operation} wrote ${file} after it had answered`);
    this.begun ??= this.begin();
    const { keeper, knowledge } = await this.begun;
    const stray = keeper.ledger.open_edit?.strays.find((each) => isInside(file, path.join(top, each)));
    if (stray) {
      const { message, next } = TROUBLES.byHand(top, `no commit holds ${stray}`);
      throw new DeckError('conflict', `Nothing was written. ${message}`, next, { file });
    }
    if (await keeper.clone.ignores(file)) {
      const message = 'git ignores this file, and a team server commits every edit.';
      throw new DeckError('refused', message, "Take it out of the collection's .gitignore.", { file });
    }
    this.admitted.add(file);
    if (serverSettings(knowledge).edits === 'push' || isAlwaysPushed(knowledge, file)) return;
    this.needsReview = true;
    // No verdict may rest on a proposal, even for the moment that it lies in the clone.
    hideEdit(this, file, readText(file));
  }

  /** The outcome of a call that edits is recorded once it is known what became of the edit. */
  holdAudit(operation: Step['operation'], note: AuditNote, finish: Finish): Finish {
    const step: Step = { operation, note };
    this.steps.push(step);
    return (phase, detail) => {
      step.outcome = detail;
      if (phase === 'failed' || !this.begun || this.isOver) return finish(phase, detail);
      this.outcomes.push((ending) =>
        ending instanceof Error ? finish('failed', { error: ending.message }) : finish(phase, { ...detail, ...ending }),
      );
    };
  }

  async end(): Promise<void> {
    this.isOver = true;
    const begun = await this.begun?.catch(() => undefined);
    let ending: Record<string, unknown> | Error = {};
    try {
      const delivery = begun && (await this.deliver(begun.keeper, begun.isCurrent));
      if (!delivery) return;
      const { state, commit, url, notice } = delivery;
      ending = state === 'proposed' ? { proposed: url ?? commit } : { commit };
      if (notice) this.context.knowledge.warnings.push(notice);
      this.context.onEdit?.(delivery);
    } catch (error) {
      ending = new Error(messageOf(error));
      throw error;
    } finally {
      showEdits(this);
      begun?.keeper.release();
      for (const record of this.outcomes) record(ending);
    }
  }

  /** Fetches first, so that the edit is made on what the team has pushed. */
  private async begin(): NonNullable<Edit['begun']> {
    const keeper = await Keeper.take(this.context.knowledge);
    try {
      const isCurrent = !hasJustHung(keeper.ledger) && (await keeper.pull());
      keeper.ledger.open_edit = {
        author: authorOf(this.context.actor),
        message: this.message(keeper),
        branch: newBranch(),
        strays: await keeper.clone.uncommitted(),
        fate: 'interrupted',
      };
      await keeper.save();
      return { keeper, knowledge: new Knowledge(this.context.env), isCurrent };
    } catch (error) {
      keeper.release();
      throw error;
    }
  }

  private async deliver(keeper: Keeper, isCurrent: boolean): Promise<Delivery | null> {
    const { ledger, clone } = keeper;
    const fate = this.needsReview ? 'proposed' : 'direct';
    ledger.open_edit &&= { ...ledger.open_edit, message: this.message(keeper), fate };
    await keeper.save();
    const made = await keeper.commitOpenEdit();
    showEdits(this);
    if (isCurrent) await keeper.push();
    if (made?.aside) await advanceBranches(this.context.env, keeper, made.aside);
    await keeper.save();
    if (!made) return null;
    const { aside } = made;
    if (aside) {
      return { state: 'proposed', commit: made.commit, url: aside.pull?.url ?? null, notice: proposed(aside, ledger) };
    }
    const commit = (await clone.resolve('HEAD')) ?? made.commit;
    if (!ledger.trouble) return { state: 'pushed', commit, url: null, notice: null };
    const message = `This edit is committed and in force on the team server, but not pushed. ${ledger.trouble.message}`;
    return { state: 'waiting', commit, url: null, notice: { message, next: ledger.trouble.next } };
  }

  private message({ clone }: Keeper): string {
    return commitMessage(this.operation, this.steps, this.context.actor, clone.top);
  }

  private requireNoOtherCollection(file: string): void {
    if (!this.context.knowledge.workspace.packsRoots.some((root) => isInside(root, file))) return;
    const message = 'This is in another collection than the one which the team server commits to.';
    throw new DeckError('refused', message, 'Edit it in your own clone, and push.', { file });
  }
}

/** Boards and shared metrics record what happened, so there is nothing to review. */
function isAlwaysPushed(knowledge: Knowledge, file: string): boolean {
  const isBoard = knowledge.part(allSources).some((source) => 'file' in source && source.file === file);
  return isBoard || file === sharedDir(knowledge.workspace);
}

const hasJustHung = ({ trouble, tried_at }: Ledger): boolean =>
  trouble?.kind === 'unreachable' &&
  trouble.message.includes('no answer in') &&
  Date.now() - Date.parse(tried_at ?? '') < LEAVE_ALONE_MS;

function proposed({ pull, problem, branch }: Aside, { trouble }: Ledger): Problem {
  const message = 'This edit is proposed, and not in force yet.';
  if (pull) return { message, next: `It holds once its pull request is merged: ${pull.url}` };
  const obstacle = problem ?? trouble;
  return { message, next: `It is kept on the branch ${branch}. ${obstacle?.message} ${obstacle?.next}` };
}
