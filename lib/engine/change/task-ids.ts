import { ID_LENGTH } from '@/lib/engine/board/task';
import { escapeRegExp } from '@/lib/system/words';
import { isSameRepository } from './pull';

const WORD = '\\p{L}\\p{N}';
/** A number alone means a ticket only where branches put one: first in a segment, or after such a word. */
const TICKET_WORDS = '(?:issues?|gh|fix|bug|bugfix|hotfix|feat|feature|task|ticket)[-_]?';

/** An id that could be an ordinary word or number, unlike `SHOP-4`, `#31` or `fix/a`. */
export const isPlainId = (id: string): boolean => /^(?:[\d.]+|[\p{L}_ ]+(?:-[\p{L}_ ]+)?)$/u.test(id);

function inBranch(id: string): RegExp {
  const number = /^#?(\d+)$/.exec(id)?.[1];
  const before = isPlainId(id) ? '(?:^|/)' : `(?<![${WORD}])`;
  const start = number ? `(?:(?:^|/)(?:${TICKET_WORDS})?|#)${number}` : before + escapeRegExp(id);
  // A board cuts a long id, and a branch holds the whole of it.
  return new RegExp(id.length === ID_LENGTH ? start : `${start}(?![${WORD}]|\\.\\d)`, 'giu');
}

/** A word or a number counts only as the start of a title, as in "logging: Add levels". */
function inTitle(id: string): RegExp {
  if (isPlainId(id)) return new RegExp(`^[[(]?#?${escapeRegExp(id)}(?:[\\]):]| - |$)`, 'iu');
  return new RegExp(`(?<![${WORD}_-]|\\d\\.)${escapeRegExp(id)}(?![${WORD}_-]|\\.\\d)`, 'iu');
}

/** The ids that a branch could be taken for this one's, such as `login-2` beside `login`. */
export const longerIds = (id: string, known: readonly string[]): string[] =>
  known.filter((other) => other.length > id.length && inBranch(id).test(other));

/** Whether a pull request names a task. `boards` are the repositories whose issues `owner/name#31` may mean. */
export function namesTask(
  id: string,
  longer: readonly string[] = [],
  boards: readonly string[] = [],
): (pull: { head: string; title: string; repository?: string; number?: number }) => boolean {
  const titles = [id, ...(id.startsWith('#') ? boards.map((repository) => repository + id) : [])].map(inTitle);
  const [own, others] = [inBranch(id), longer.map(inBranch)];
  return ({ head, title, repository, number }) =>
    // `deck ci` names a task after a pull request that names none.
    isSameRepository(id, `${repository}#${number}`) ||
    titles.some((pattern) => pattern.test(title)) ||
    others.reduce((rest, other) => rest.replace(other, ' '), head).search(own) >= 0;
}
