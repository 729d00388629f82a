import type { History, LoggedCommit, OwnCommit } from './history';
import { type Branch, type Refs, shortName, type WorkingCopy } from './refs';
import type { Commit } from './report';
import type { TaskMatcher } from './task-names';
import { isPlainId } from './task-names';

/** A branch or a detached head that is no base. */
export interface Head {
  /** Null when it is detached. */
  branch: Branch | null;
  tip: string;
  /** The commits that the base lacks, newest first. */
  commits: OwnCommit[];
  /** Where it is checked out. */
  copy: WorkingCopy | undefined;
  /** A commit of the task was made on this very branch, and did not only come with its start. */
  isOrigin?: boolean;
}

/** What is known about one checkout's branches, besides their names and commits. */
interface BranchHints {
  /** Where the task's gates were started, or are being started now. Null is a detached head. */
  started: { branch: string | null; top: string | null }[];
  /** The heads that were last seen on branches which it had claimed, or on the base branch. */
  seen: { branch: string | null; head: string | null }[];
  /** The branches of its open pull requests. */
  proposed: string[];
  /** The branches that other unfinished tasks have. */
  taken: ReadonlyMap<string, string>;
  /** The task is only named after a branch, so a longer name that begins like it is other work. */
  isBranchName: boolean;
}

export const headLabel = ({ branch, tip }: Head): string => (branch ? shortName(branch) : tip.slice(0, 7));

/** Whether `head` has all of `other`. */
export const containsHead = (head: Head, other: Head): boolean =>
  other.commits.length === 0 || head.commits.some(({ sha }) => sha === other.tip);

/** Every head that could be a task's, with its own commits. A remote branch is read only if something points to it. */
export async function readHeads(
  history: History,
  refs: Refs,
  base: { tip: string; pin: string | null },
  isWanted: (branch: Branch) => boolean,
  matcher: TaskMatcher,
  proposed: readonly string[],
): Promise<Head[]> {
  const branches = refs.branches.filter(isWanted);
  const locals = branches.filter(({ remote }) => remote === null);
  const remotes = branches.filter(({ remote }) => remote !== null);
  const isTicket = !isPlainId(matcher.task);
  const isPointedTo = ({ ref, name }: Branch): boolean =>
    locals.some((local) => local.upstream === ref || local.name === name) ||
    proposed.includes(name) ||
    (isTicket && matcher.ownsBranch(name));
  const others = remotes.filter((branch) => !isPointedTo(branch));
  const mentioning = isTicket && others.length > 0 ? await history.remotesMentioning(matcher.task, base.tip) : [];
  const read = [...locals, ...remotes.filter((branch) => isPointedTo(branch) || mentioning.includes(branch.ref))];

  const detached: WorkingCopy[] = [];
  for (const copy of refs.copies) {
    if (copy.branch !== null || !copy.head || copy.head === base.tip) continue;
    if ((await history.countOnNoRemote(copy.head, [base.tip, base.pin])) > 0) detached.push(copy);
  }
  const tips = [...read.map(({ tip }) => tip), ...detached.flatMap(({ head }) => head ?? [])];
  const commitsOf = await history.ownCommits(tips, base.tip);
  const origins = new Set<Branch>();
  for (const branch of locals.filter(({ name }) => !matcher.ownsBranch(name))) {
    const own = commitsOf(branch.tip).filter(({ message }) => matcher.ownsCommit(message));
    const made = own.length > 0 ? await history.madeOn(branch.name) : [];
    if (own.some(({ sha }) => made.includes(sha))) origins.add(branch);
  }
  return [
    ...read.map((branch) => ({
      branch,
      isOrigin: origins.has(branch),
      tip: branch.tip,
      commits: commitsOf(branch.tip),
      copy: branch.remote === null ? refs.copies.find((copy) => copy.branch === branch.name) : undefined,
    })),
    ...detached.map((copy) => ({ branch: null, tip: copy.head ?? '', commits: commitsOf(copy.head ?? ''), copy })),
  ];
}

/** Says whose the heads of one checkout are. */
export class HeadOwners {
  constructor(
    private readonly heads: readonly Head[],
    private readonly matcher: TaskMatcher,
    private readonly hints: BranchHints,
    /** The local base branch, where it is ahead of the base. */
    private readonly local: Head | undefined,
  ) {}

  /** The task's heads. `names` are those of its branches in other repositories. */
  ofTask(names: ReadonlySet<string>): Head[] {
    const { heads, matcher } = this;
    const sure = heads.filter((head) => this.isNamed(head) || this.isClaimed(head) || this.isNamesake(head, names));
    const commitsOfTask = (head: Head): OwnCommit[] =>
      head.commits.filter(({ message }) => matcher.ownsCommit(message));
    // A stacked branch, or a copy from before a rebase, only repeats commits that a branch of the task has.
    const repeats = (head: Head, owned: readonly Head[]): boolean => {
      const times = ({ commits }: Head, text: string): number =>
        commits.filter(({ message }) => message === text).length;
      return commitsOfTask(head).every(({ message }) =>
        owned.some((own) => times(own, message) >= times(head, message)),
      );
    };
    const isRemoteOnly = ({ branch }: Head): boolean => Boolean(branch?.remote) && isPlainId(matcher.task);
    const rest = heads.filter((head) => !sure.includes(head) && !isRemoteOnly(head));
    const onBase = this.local ? [this.local] : [];
    const isOthers = (head: Head): boolean =>
      this.otherTaskOf(head) !== null || this.hints.taken.has(head.branch?.name ?? '');
    // The branch on which the work began may go on after another was stacked on it.
    const known = new Set([...sure, ...onBase].flatMap(({ commits }) => commits.map(({ message }) => message)));
    const goesOn = ({ isOrigin, commits }: Head): boolean =>
      Boolean(isOrigin) && commits.some(({ message }) => !known.has(message));
    const free = rest.filter((head) => !isOthers(head) && (goesOn(head) || !repeats(head, [...sure, ...onBase])));
    const shared = rest.filter((head) => isOthers(head) && !repeats(head, [...sure, ...onBase, ...free]));
    const found = [...sure, ...free, ...shared];
    const follows = ({ branch }: Head, other: Branch): boolean =>
      branch?.remote === null &&
      (branch.name === other.name ||
        // A branch that was started from another remote branch follows that one, which is not thereby the task's.
        (branch.upstream === other.ref && !heads.some((each) => each.branch?.ref === `refs/heads/${other.name}`)));
    const upstreams = heads.filter(
      (head) =>
        head.branch?.remote && !found.includes(head) && found.some((own) => head.branch && follows(own, head.branch)),
    );
    return [...found, ...upstreams];
  }

  /** The unpushed commits of the base branch that are the task's. Those that name no task join only checked-out work. */
  unpushed(isCheckedOut: boolean): OwnCommit[] {
    const { matcher } = this;
    const commits = this.local?.commits ?? [];
    const free = commits.filter(({ message }) => matcher.ownsCommit(message) || !matcher.otherInMessage(message));
    const isNamed = free.some(({ message }) => matcher.ownsCommit(message));
    return isNamed ||
      (this.local && this.hasReportedHead(this.local)) ||
      (isCheckedOut && free.length === commits.length)
      ? free
      : [];
  }

  /** The task's gates were started on it, and no other task has it. */
  isClaimed(head: Head): boolean {
    const { branch, copy } = head;
    if (branch?.remote) return false;
    const isStarted = this.hints.started.some((start) =>
      branch ? start.branch === branch.name : start.branch === null && start.top === copy?.top,
    );
    return (isStarted && this.otherTaskOf(head) === null) || this.hasReportedHead(head);
  }

  /** Neither a switch nor a further commit takes away what the task had on a branch. */
  private hasReportedHead({ branch, commits }: Head): boolean {
    return this.hints.seen.some((seen) => seen.branch === branch?.name && commits.some(({ sha }) => sha === seen.head));
  }

  /** The other task that has a head: by its name, by a claim, or by the newest commit that was made on it. */
  otherTaskOf(head: Head): string | null {
    const { matcher, hints, heads } = this;
    const name = head.branch?.name;
    if (name && this.isNamed(head)) return null;
    const holder = name && hints.taken.get(name);
    const byName = name ? (matcher.otherInBranch(name) ?? (holder !== name && holder)) : null;
    if (byName) return byName;
    const below = [...heads, ...(this.local ? [this.local] : [])].filter(
      (other) =>
        other.branch?.remote === null && (other.tip !== head.tip || other === this.local) && containsHead(head, other),
    );
    const inherited = new Set(below.flatMap(({ commits }) => commits.map(({ sha }) => sha)));
    const newest = head.commits.find(
      ({ sha, message }) => !inherited.has(sha) && (matcher.ownsCommit(message) || matcher.otherInMessage(message)),
    );
    return newest && !matcher.ownsCommit(newest.message) ? matcher.otherInMessage(newest.message) : null;
  }

  private isNamed({ branch }: Head): boolean {
    const { matcher, hints } = this;
    if (!branch) return false;
    if (hints.proposed.includes(branch.name)) return true;
    if (branch.remote && isPlainId(matcher.task)) return false;
    return hints.isBranchName ? branch.name === matcher.task : matcher.ownsBranch(branch.name);
  }

  private isNamesake(head: Head, names: ReadonlySet<string>): boolean {
    if (head.branch?.remote !== null || !names.has(head.branch.name)) return false;
    const other = this.otherTaskOf(head);
    return other === null || !this.matcher.names.isKnown(other);
  }
}

export type TaskCommit = LoggedCommit & Pick<Commit, 'via'>;

/** A head of the task with a difference that the base lacks. */
export interface LiveHead extends Head {
  /** Where it left the base. */
  fork: string;
}
