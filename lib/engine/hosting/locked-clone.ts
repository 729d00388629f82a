import { randomBytes } from 'node:crypto';
import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import { isDeckError } from '@/lib/system/errors';
import { takeLock } from '@/lib/system/files';
import { listOf } from '@/lib/system/words';
import { type Author, BRANCH_PREFIX, type Clone, cloneOf, type Upstream } from './clone';
import {
  type AsideBranch,
  type CloneState,
  readCloneState,
  TROUBLES,
  type Trouble,
  writeCloneState,
} from './clone-state';

/** The last commit that both the clone and the remote had. A remote without it was rewritten. */
const LAST_COMMON_REF = 'refs/deck/agreed';
const PUSH_TRIES = 3;

export const newEditBranchName = (): string =>
  `${BRANCH_PREFIX}${new Date().toISOString().slice(0, 10)}-${randomBytes(4).toString('hex')}`;

/** The clone and its state, which only the holder of the lock may change: from `acquire` until `release`. */
export class LockedClone {
  private constructor(
    readonly clone: Clone,
    readonly upstream: Upstream | null,
    readonly state: CloneState,
    private readonly stateDir: string,
    readonly release: () => void,
  ) {}

  /** Waits for the lock, then finishes what a killed server left. */
  static async acquire(knowledge: Knowledge): Promise<LockedClone> {
    const [clone, { stateDir }] = [cloneOf(knowledge), knowledge.location];
    const { release } = await takeLock(path.join(stateDir, 'collection'));
    try {
      const locked = new LockedClone(clone, await clone.upstream(), readCloneState(stateDir), stateDir, release);
      await locked.commitOpenEdit();
      return locked;
    } catch (error) {
      release();
      throw error;
    }
  }

  save(): Promise<void> {
    return writeCloneState(this.stateDir, this.state);
  }

  /** Each step is safe to repeat after a crash. Null when the edit changed nothing. */
  async commitOpenEdit(): Promise<{ commit: string; aside: AsideBranch | null } | null> {
    const { clone, state, upstream } = this;
    if (!state.open_edit) return null;
    const { author, message, branch, strays, fate } = state.open_edit;
    const files = (await clone.uncommitted()).filter((file) => !strays.includes(file));
    let [commit, aside]: [string | null, AsideBranch | null] = [null, null];
    if (files.length > 0 && fate === 'direct') {
      commit = await clone.commitFiles('HEAD', files, author, message);
      if (commit) await clone.run(['update-ref', '-m', 'deck: edit', 'HEAD', commit]);
      await clone.stage(files);
    } else if (files.length > 0 && fate !== 'direct') {
      // Not on the head, or the pull request would carry the board's waiting changes too.
      const base = (upstream && (await clone.mergeBase('HEAD', upstream.tracking))) ?? 'HEAD';
      commit = (await clone.resolve(`refs/heads/${branch}`)) ?? (await clone.commitFiles(base, files, author, message));
      if (commit)
        aside = await this.saveOnBranch(commit, { branch, why: fate, title: message.split('\n')[0] ?? '', author });
      await clone.restore(files);
    }
    state.open_edit = null;
    await this.save();
    return commit ? { commit, aside } : null;
  }

  /** Brings in what the remote has. Waiting edits are put on top of it, unless one conflicts. */
  pull(): Promise<boolean> {
    this.state.tried_at = new Date().toISOString();
    return this.recordTrouble(async (upstream) => {
      const { clone } = this;
      const before = await this.lastCommonCommit(upstream);
      const failure = await this.catchUnreachable(upstream, () => clone.fetch(upstream).then(() => null));
      if (failure) return failure;
      this.state.fetched_at = new Date().toISOString();
      const [head, theirs = ''] = (await clone.run(['rev-parse', 'HEAD', upstream.tracking])).split('\n');
      if (head !== theirs) {
        const contains = async (ref: string): Promise<boolean> =>
          before !== null && (await clone.mergeBase(before, ref)) === before;
        if (!(await contains(theirs)) && (await contains('HEAD'))) return TROUBLES.rewritten(upstream);
        const trouble = await this.rebaseOnto(upstream, theirs);
        if (trouble) return trouble;
      }
      if (before !== theirs) await clone.run(['update-ref', LAST_COMMON_REF, theirs]);
      return null;
    });
  }

  /** Call after a `pull` that went well. */
  async push(): Promise<boolean> {
    for (let tries = 1; ; tries++) {
      let isOvertaken = false;
      const isPushed = await this.recordTrouble(async (upstream) => {
        if ((await this.clone.log(`${upstream.tracking}..HEAD`)).length === 0) return null;
        const trouble = await this.catchUnreachable(upstream, async () => {
          const refusal = await this.clone.push(upstream, 'HEAD', upstream.branch);
          isOvertaken = /^\[rejected\]|failed to update ref|cannot lock ref/.test(refusal ?? '');
          return refusal ? TROUBLES.rejected(upstream, refusal) : null;
        });
        if (!trouble) await this.clone.run(['update-ref', LAST_COMMON_REF, 'HEAD']);
        return trouble;
      });
      if (isPushed || !isOvertaken || tries === PUSH_TRIES || !(await this.pull())) return isPushed;
    }
  }

  /** Both ways. Files that were changed by hand stop nothing, but they are in force and in no commit. */
  async sync(): Promise<void> {
    if (!(await this.pull()) || !(await this.push())) return;
    await this.recordTrouble(async () => this.strayFiles());
  }

  /** The way out: a branch gets all that the clone has, and the clone follows the remote with the edits that still fit. */
  async setAside(upstream: Upstream, author: Author): Promise<AsideBranch> {
    const { clone } = this;
    const kind = this.state.trouble?.kind;
    const unpushed = await clone.log(`${(await this.lastCommonCommit(upstream)) ?? upstream.tracking}..HEAD`);
    const fitting = kind === 'rejected' ? [] : unpushed.filter(({ by_hand }) => !by_hand);
    const { head } = await clone.replay(fitting, upstream.tracking);
    const files = await clone.uncommitted();
    const title = 'Keep what the team server could not push';
    const withFiles = files.length > 0 ? await clone.commitFiles('HEAD', files, author, `${title}\n`) : null;
    const aside = await this.saveOnBranch(withFiles ?? 'HEAD', {
      branch: newEditBranchName(),
      why: 'set_aside',
      title,
      author,
    });
    if (files.length > 0) await clone.restore(files);
    await clone.moveTo(head);
    await clone.run(['update-ref', LAST_COMMON_REF, upstream.tracking]);
    return aside;
  }

  private async rebaseOnto(upstream: Upstream, theirs: string): Promise<Trouble | null> {
    const { clone } = this;
    const waiting = await clone.log(`${theirs}..HEAD`);
    const byHand = waiting.filter(({ by_hand }) => by_hand).map(({ title }) => `“${title}”`);
    if (byHand.length > 0) return TROUBLES.byHand(clone.top, `the remote lacks ${listOf(byHand, 3)}`);
    if (waiting.length > 0 && (await clone.mergeBase('HEAD', theirs)) === theirs) return null;
    const { head, conflicts } = waiting.length > 0 ? await clone.replay(waiting, theirs) : { head: theirs };
    if (conflicts?.length) return TROUBLES.conflict(upstream, conflicts);
    try {
      await clone.moveTo(head);
      return null;
    } catch (error) {
      return (await this.strayFiles()) ?? Promise.reject(error);
    }
  }

  private async strayFiles(): Promise<Trouble | null> {
    const files = await this.clone.uncommitted();
    return files.length > 0 ? TROUBLES.byHand(this.clone.top, `no commit holds ${listOf(files)}`) : null;
  }

  private async lastCommonCommit({ tracking }: Upstream): Promise<string | null> {
    const known = await this.clone.resolve(LAST_COMMON_REF);
    if (known) return known;
    const first = (await this.clone.resolve(tracking)) && (await this.clone.mergeBase('HEAD', tracking));
    if (first) await this.clone.run(['update-ref', LAST_COMMON_REF, first]);
    return first;
  }

  private async saveOnBranch(
    commit: string,
    about: Pick<AsideBranch, 'branch' | 'why' | 'title' | 'author'>,
  ): Promise<AsideBranch> {
    await this.clone.run(['update-ref', `refs/heads/${about.branch}`, commit]);
    const aside: AsideBranch = { ...about, at: new Date().toISOString(), state: 'unsent', pull: null, problem: null };
    this.state.aside = [aside, ...this.state.aside.filter(({ branch }) => branch !== about.branch)];
    await this.save();
    return aside;
  }

  private catchUnreachable(upstream: Upstream, work: () => Promise<Trouble | null>): Promise<Trouble | null> {
    return work().catch((error: unknown) =>
      isDeckError(error) ? TROUBLES.unreachable(upstream, error.message) : Promise.reject(error),
    );
  }

  /** Keeps what stopped a step, and returns whether nothing did. */
  private async recordTrouble(step: (upstream: Upstream) => Promise<Trouble | null>): Promise<boolean> {
    const { top } = this.clone;
    const explain = (error: unknown): Trouble | Promise<never> =>
      isDeckError(error) ? TROUBLES.git(top, error.message) : Promise.reject(error);
    this.state.trouble = this.upstream ? await step(this.upstream).catch(explain) : TROUBLES.noUpstream(top);
    return this.state.trouble === null;
  }
}
