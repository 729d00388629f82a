import { problemOf } from '@/lib/engine/board/read-source';
import { githubHosts } from '@/lib/engine/change/hosts';
import type { Upstream } from '@/lib/engine/hosting/clone';
import type { Keeper } from '@/lib/engine/hosting/keeper';
import { type Aside, isUndecided } from '@/lib/engine/hosting/ledger';
import { Knowledge } from '@/lib/engine/knowledge';
import { parseRemote, type Remote } from '@/lib/engine/pulls/remotes';
import { connections } from '@/lib/services/github/connections';
import type { Environment } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';

const DECIDED_KEPT = 10;

const BODIES: Record<Aside['why'], string> = {
  proposed: 'This edit was made on the team server of deck. It is in force once this is merged.',
  set_aside:
    'The team server of deck could not push these changes, and they were set aside. Merge what should hold, or close this.',
  interrupted:
    'The team server of deck stopped in the middle of this edit. Check that it is whole before you merge it.',
};

/** Takes each branch as far as it can go: to the remote, to a pull request, to its end. Call after a fetch. */
export async function advanceBranches(env: Environment, keeper: Keeper, only?: Aside): Promise<void> {
  const { upstream, ledger } = keeper;
  if (!upstream || ledger.trouble?.kind === 'unreachable') return;
  for (const aside of only ? [only] : ledger.aside.filter(isUndecided)) {
    aside.problem = await advance(new Knowledge(env), keeper, upstream, aside).then(() => null, problemOf);
  }
  const old = ledger.aside.filter((aside) => !isUndecided(aside)).slice(DECIDED_KEPT);
  ledger.aside = ledger.aside.filter((aside) => !old.includes(aside));
}

async function advance(knowledge: Knowledge, { clone }: Keeper, upstream: Upstream, aside: Aside): Promise<void> {
  const { branch } = aside;
  if (aside.state === 'unsent') {
    const refusal = await clone.push(upstream, `refs/heads/${branch}`, branch);
    const next = 'Let the server push branches of that name. It keeps trying.';
    if (refusal) throw new DeckError('refused', `The remote rejected ${branch}: ${refusal}.`, next);
    aside.state = 'pushed';
  } else if (aside.state === 'pushed') {
    const tip = await clone.resolve(`refs/remotes/${upstream.remote}/${branch}`);
    const sent = tip ?? (await clone.resolve(`refs/heads/${branch}`));
    if (sent && (await clone.mergeBase(sent, upstream.tracking)) === sent) aside.state = 'merged';
    else if (!tip) aside.state = 'gone';
  }
  if (!isUndecided(aside)) return;
  const remote = onGitHub(knowledge, await clone.urlOf(upstream));
  if (!remote) {
    const message = 'The collection is on no GitHub that the descriptor knows, so it has no pull request.';
    throw new DeckError('refused', message, `Merge or delete the branch ${branch} yourself.`);
  }
  const github = await connections(knowledge)(remote.host);
  const title = aside.title.slice(0, LIMITS.pullTitleLength);
  const body = `${BODIES[aside.why]}\n\nBy ${aside.author.name}.`;
  const { number, url, state } = aside.pull
    ? await github.get(remote.repository, aside.pull.number)
    : await github.openOnce(remote.repository, { title, body, head: branch, base: upstream.branch });
  Object.assign(aside, { state, pull: { number, url } });
}

function onGitHub(knowledge: Knowledge, url: string): Omit<Remote, 'name'> | null {
  const address = parseRemote(url);
  const host = knowledge.part(githubHosts).find(({ name }) => name === address?.host);
  return address && host ? { host, repository: address.path } : null;
}
