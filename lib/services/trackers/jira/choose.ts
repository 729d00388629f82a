import type { Account } from '@/lib/engine/board/ticket';
import { sameName } from '@/lib/services/trackers/adapter';
import { DeckError } from '@/lib/system/errors';
import { listOf } from '@/lib/system/words';
import type { Transition, User } from './schema';

const PLAINLY_DONE = ['Done', 'Resolved', 'Closed'];

/** Jira searches by prefix, so "ana" also finds Anatole. Only a whole name counts, the most exact kind first. */
export function accountsCalled(who: string, users: readonly User[]): Account[] {
  const kinds: ((user: User) => boolean)[] = [
    ({ account, email }) => sameName(account.id, who) || sameName(email ?? '', who),
    ({ account }) => sameName(account.name, who),
    ({ account, email }) => [email?.split('@')[0] ?? '', ...account.name.split(' ')].some((one) => sameName(one, who)),
    // Jira matches an address even where it hides it.
    ({ email }) => email === null && /@.+\../.test(who),
  ];
  const matches = kinds.map((kind) => users.filter(kind)).find(({ length }) => length > 0) ?? [];
  return matches.map(({ account }) => account);
}

/** "Won't do" is in the category "done" too, so that alone does not say which transition means finished. */
export function closingTransition(id: string, offered: readonly Transition[], wanted: string | undefined): Transition {
  const closing = offered.filter(({ to }) => to.statusCategory.key === 'done');
  const matching = (wanted ? [wanted] : PLAINLY_DONE).flatMap((name) => [
    closing.filter((one) => sameName(one.name, name)),
    closing.filter((one) => sameName(one.to.name, name)),
  ]);
  const [chosen, second] = matching.find(({ length }) => length > 0) ?? [];
  if (chosen && !second) return chosen;
  if (closing.length === 0) {
    const next = 'Move it on in Jira, or check that the token may make transitions.';
    throw new DeckError('refused', `Jira offers no transition that closes ${id} from its present status.`, next);
  }
  const names = listOf(closing.map(({ name }) => `"${name}"`));
  const message = `deck cannot tell which transition finishes ${id}: Jira offers ${names}.`;
  throw new DeckError('refused', message, 'Name it in the source\'s "done_transition".');
}
