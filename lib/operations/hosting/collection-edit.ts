import path from 'node:path';
import { defaultWording, detailsOf } from '@/lib/engine/activity/wording';
import { allSources } from '@/lib/engine/board/sources';
import type { Author } from '@/lib/engine/hosting/clone';
import { type AsideBranch, type CloneState, type EditOutcome, TROUBLES } from '@/lib/engine/hosting/clone-state';
import { LockedClone, newEditBranchName } from '@/lib/engine/hosting/locked-clone';
import { serverSettings } from '@/lib/engine/hosting/settings';
import { Knowledge } from '@/lib/engine/knowledge';
import { sharedDir } from '@/lib/engine/metrics/store';
import type { Finish } from '@/lib/operations/audit';
import type { Context } from '@/lib/operations/context';
import type { AuditNote, Operation } from '@/lib/operations/operation';
import type { Actor } from '@/lib/operations/roles';
import { DeckError, messageOf } from '@/lib/system/errors';
import { isInside, readText } from '@/lib/system/files';
import type { Problem } from '@/lib/system/problems';
import { capitalize, oneLine } from '@/lib/system/words';
import { currentGuard, hideEdit, showEdits, type WriteGuard, withWriteGuard } from '@/lib/system/write-guard';
import { advanceBranches } from './collection-sync';

/** A remote that has just taken its whole time to fail is left to the timer, so that edits stay quick. */
const RETRY_AFTER_TIMEOUT_MS = 30_000;

/** Runs a call on a team server. What it writes into the clone, with the calls inside it, becomes one commit. */
export async function asCollectionEdit<T>(
  context: Context,
  operation: string,
  work: (edit: CollectionEdit) => Promise<T>,
): Promise<T> {
  const outer = currentGuard();
  if (outer instanceof CollectionEdit && !outer.isOver) return work(outer);
  const edit = new CollectionEdit(context, operation);
  // Also after a failure: what was written by then stays, as it would on a laptop.
  return withWriteGuard(edit, () => work(edit)).finally(() => edit.end());
}

/** It costs nothing until the first write into the clone. From then on it holds the clone's lock. */
export class CollectionEdit implements WriteGuard {
  isOver = false;
  private begun: Promise<{ locked: LockedClone; knowledge: Knowledge; isCurrent: boolean }> | undefined;
  private readonly admitted = new Set<string>();
  private readonly calls: AuditedCall[] = [];
  private readonly heldAudits: ((ending: Record<string, unknown> | Error) => void)[] = [];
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
    const { locked, knowledge } = await this.begun;
    const stray = locked.state.open_edit?.strays.find((each) => isInside(file, path.join(top, each)));
    if (stray) {
      const { message, next } = TROUBLES.byHand(top, `no commit holds ${stray}`);
      throw new DeckError('conflict', `Nothing was written. ${message}`, next, { file });
    }
    if (await locked.clone.ignores(file)) {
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
  holdAudit(operation: AuditedCall['operation'], note: AuditNote, finish: Finish): Finish {
    const call: AuditedCall = { operation, note };
    this.calls.push(call);
    return (phase, detail) => {
      call.outcome = detail;
      if (phase === 'failed' || !this.begun || this.isOver) return finish(phase, detail);
      this.heldAudits.push((ending) =>
        ending instanceof Error ? finish('failed', { error: ending.message }) : finish(phase, { ...detail, ...ending }),
      );
    };
  }

  async end(): Promise<void> {
    this.isOver = true;
    const begun = await this.begun?.catch(() => undefined);
    let ending: Record<string, unknown> | Error = {};
    try {
      const outcome = begun && (await this.commitAndPush(begun.locked, begun.isCurrent));
      if (!outcome) return;
      const { state, commit, url, notice } = outcome;
      ending = state === 'proposed' ? { proposed: url ?? commit } : { commit };
      if (notice) this.context.knowledge.warnings.push(notice);
      this.context.onEdit?.(outcome);
    } catch (error) {
      ending = new Error(messageOf(error));
      throw error;
    } finally {
      showEdits(this);
      begun?.locked.release();
      for (const record of this.heldAudits) record(ending);
    }
  }

  /** Fetches first, so that the edit is made on what the team has pushed. */
  private async begin(): NonNullable<CollectionEdit['begun']> {
    const locked = await LockedClone.acquire(this.context.knowledge);
    try {
      const isCurrent = !hasJustTimedOut(locked.state) && (await locked.pull());
      locked.state.open_edit = {
        author: authorOf(this.context.actor),
        message: this.message(locked),
        branch: newEditBranchName(),
        strays: await locked.clone.uncommitted(),
        fate: 'interrupted',
      };
      await locked.save();
      return { locked, knowledge: new Knowledge(this.context.env), isCurrent };
    } catch (error) {
      locked.release();
      throw error;
    }
  }

  private async commitAndPush(locked: LockedClone, isCurrent: boolean): Promise<EditOutcome | null> {
    const { state, clone } = locked;
    const fate = this.needsReview ? 'proposed' : 'direct';
    state.open_edit &&= { ...state.open_edit, message: this.message(locked), fate };
    await locked.save();
    const made = await locked.commitOpenEdit();
    showEdits(this);
    if (isCurrent) await locked.push();
    if (made?.aside) await advanceBranches(this.context.env, locked, made.aside);
    await locked.save();
    if (!made) return null;
    const { aside } = made;
    if (aside) {
      return {
        state: 'proposed',
        commit: made.commit,
        url: aside.pull?.url ?? null,
        notice: proposedNotice(aside, state),
      };
    }
    const commit = (await clone.resolve('HEAD')) ?? made.commit;
    if (!state.trouble) return { state: 'pushed', commit, url: null, notice: null };
    const message = `This edit is committed and in force on the team server, but not pushed. ${state.trouble.message}`;
    return { state: 'waiting', commit, url: null, notice: { message, next: state.trouble.next } };
  }

  private message({ clone }: LockedClone): string {
    return commitMessage(this.operation, this.calls, this.context.actor, clone.top);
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

const hasJustTimedOut = ({ trouble, tried_at }: CloneState): boolean =>
  trouble?.kind === 'unreachable' &&
  trouble.message.includes('no answer in') &&
  Date.now() - Date.parse(tried_at ?? '') < RETRY_AFTER_TIMEOUT_MS;

function proposedNotice({ pull, problem, branch }: AsideBranch, { trouble }: CloneState): Problem {
  const message = 'This edit is proposed, and not in force yet.';
  if (pull) return { message, next: `It holds once its pull request is merged: ${pull.url}` };
  const obstacle = problem ?? trouble;
  return { message, next: `It is kept on the branch ${branch}. ${obstacle?.message} ${obstacle?.next}` };
}

const TITLE_LENGTH = 100;
const NO_ADDRESS = 'nobody@deck.invalid';

/** One audited call within an edit. */
interface AuditedCall {
  operation: Pick<Operation, 'name' | 'wording'>;
  note: AuditNote;
  outcome?: Record<string, unknown>;
}

/** git refuses a name without a letter or a digit. */
export const authorOf = ({ name, email = NO_ADDRESS }: Actor): Author => ({
  name: /[\p{L}\p{N}]/u.test(name) ? name : email,
  email,
});

/** In the words of the activity page, with the reasons that were given. */
function commitMessage(operation: string, calls: readonly AuditedCall[], { token }: Actor, top: string): string {
  const sentences = calls.map((call) => describeCall(call).replaceAll(top + path.sep, ''));
  const [first = `Keep what ${operation} wrote`, ...more] = sentences;
  const title = more.length > 0 ? `${first}, and ${more.length} more` : first;
  const isCut = title.length > TITLE_LENGTH;
  const reasons = calls.flatMap(({ note }) => (typeof note.detail?.why === 'string' ? [note.detail.why] : []));
  const others = calls.flatMap(({ note }) => (note.onBehalfOf ? [`On-behalf-of: ${oneLine(note.onBehalfOf)}`] : []));
  const trailers = [
    `Deck-Operation: ${operation}`,
    ...(token ? [`Deck-Token: ${oneLine(token.name)}`] : []),
    ...others,
  ];
  const paragraphs = [
    isCut ? `${title.slice(0, TITLE_LENGTH - 1)}…` : title,
    ...(isCut || more.length > 0 ? [sentences.join('\n')] : []),
    ...reasons.map(oneLine),
    trailers.join('\n'),
  ];
  return `${paragraphs.join('\n\n')}\n`;
}

function describeCall({ operation, note, outcome }: AuditedCall): string {
  const detail = { ...note.detail, ...outcome };
  const task = note.task ?? (typeof detail.task === 'string' ? detail.task : null);
  const { verb, object } = operation.wording ?? defaultWording(operation.name);
  const text = oneLine(`${verb[0]} ${object(detailsOf({ subject: note.subject, task, detail }))}`);
  return capitalize(text);
}
