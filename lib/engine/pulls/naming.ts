import { isSameRepository } from './record';

const WORD = '\\p{L}\\p{N}';
/** A number alone means a ticket only where branches put one: first in a segment, or after such a word. */
const TICKET_WORDS = '(?:issues?|gh|fix|bug|bugfix|hotfix|feat|feature|task|ticket)[-_]?';

const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

function inBranch(id: string): RegExp {
  const number = /^#?(\d+)$/.exec(id)?.[1];
  const start = number ? `(?:(?:^|/)(?:${TICKET_WORDS})?|#)${number}` : `(?<![${WORD}])${literal(id)}`;
  return new RegExp(`${start}(?![${WORD}]|\\.\\d)`, 'giu');
}

/** As in a commit's message. An id that could be a plain word keeps its case. */
function inTitle(id: string): RegExp {
  return new RegExp(`(?<![${WORD}_-]|\\d\\.)${literal(id)}(?![${WORD}_-]|\\.\\d)`, /\d/.test(id) ? 'iu' : 'u');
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
