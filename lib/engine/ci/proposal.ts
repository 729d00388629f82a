import { withoutCredentials } from '@/lib/engine/packs/vendor/address';
import { DeckError } from '@/lib/system/errors';
import type { Clone } from './clone';
import type { Pipeline } from './pipeline';

/** The commit that a job is about, held against its remote. */
export interface Proposal {
  url: string;
  head: string;
  branch: string | null;
  /** The commits after this one are the proposal. */
  base: string | null;
  baseBranch: string | null;
  /** Where the branch is now, if it has moved on. */
  tip: string | null;
  /** It is on the default branch, in a merge queue or tagged: no longer work in progress. */
  landed: boolean;
  at: string;
}

const COMMIT_ID = /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/;

/** Fetches the author's commit and the history behind it into the job's checkout, whose files stay as they are. */
export async function fetchProposal(own: Clone, pipeline: Pipeline): Promise<Proposal> {
  const { pull, provider, before } = pipeline;
  const url = await own.origin();
  if (!url) throw new DeckError('not_found', `${own.checkout.top} has no origin.`, 'Run "deck ci" in a clone.');
  const given = pipeline.head ?? 'HEAD';
  const head = COMMIT_ID.test(given)
    ? given
    : given.startsWith('-')
      ? null
      : await own.history.resolve(`${given}^{commit}`);
  if (!head) throw new DeckError('not_found', `There is no commit "${given}".`, 'Give --head a whole commit id.');
  const branch = pipeline.branch ?? (provider ? null : await own.history.branch());
  const pullRef = pull && `refs/${provider === 'gitlab' ? 'merge-requests' : 'pull'}/${pull.number}/head`;
  const { at, branches, defaultBranch, extra } = await own.list(pullRef);

  const landed = !pull && (pipeline.landed === true || (branch !== null && branch === defaultBranch));
  const baseBranch = landed ? null : (pipeline.base ?? defaultBranch);
  const baseTip = branches.get(baseBranch ?? '');
  if (!landed && !baseTip) {
    const message = `The origin has no branch "${baseBranch ?? 'HEAD'}", so which commits are proposed is unknown.`;
    throw new DeckError('not_found', message, 'Name the branch that this would merge into, with --base.');
  }
  await own.fetch(baseTip ? [head, baseTip] : [head]);
  if (baseBranch && baseTip) await own.track(baseBranch, baseTip);
  const isPushedOn = landed && before && COMMIT_ID.test(before) && (await own.history.has(head, before));
  const base = baseTip ?? (isPushedOn ? before : await own.history.resolve(`${head}^`));

  // A fork's branch is not the origin's branch of that name, and GitHub may move its ref for it late.
  const now = landed ? null : pull?.fork ? extra : branches.get(branch ?? '');
  const tip = now && !(await own.history.has(head, now)) ? now : null;
  return { url: withoutCredentials(url), head, branch, base, baseBranch, tip, landed, at };
}
