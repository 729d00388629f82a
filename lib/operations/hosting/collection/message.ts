import path from 'node:path';
import { defaultWording, detailsOf } from '@/lib/engine/activity/wording';
import type { Author } from '@/lib/engine/hosting/ledger';
import type { AuditNote, Operation } from '@/lib/operations/operation';
import type { Actor } from '@/lib/operations/roles';
import { capitalize, oneLine } from '@/lib/system/words';

const TITLE_LENGTH = 100;
const NO_ADDRESS = 'nobody@deck.invalid';

/** One audited call within an edit. */
export interface Step {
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
export function commitMessage(operation: string, steps: readonly Step[], { token }: Actor, top: string): string {
  const told = steps.map((step) => sentenceOf(step).replaceAll(top + path.sep, ''));
  const [first = `Keep what ${operation} wrote`, ...more] = told;
  const title = more.length > 0 ? `${first}, and ${more.length} more` : first;
  const isCut = title.length > TITLE_LENGTH;
  const reasons = steps.flatMap(({ note }) => (typeof note.detail?.why === 'string' ? [note.detail.why] : []));
  const others = steps.flatMap(({ note }) => (note.onBehalfOf ? [`On-behalf-of: ${oneLine(note.onBehalfOf)}`] : []));
  const trailers = [
    `Deck-Operation: ${operation}`,
    ...(token ? [`Deck-Token: ${oneLine(token.name)}`] : []),
    ...others,
  ];
  const paragraphs = [
    isCut ? `${title.slice(0, TITLE_LENGTH - 1)}…` : title,
    ...(isCut || more.length > 0 ? [told.join('\n')] : []),
    ...reasons.map(oneLine),
    trailers.join('\n'),
  ];
  return `${paragraphs.join('\n\n')}\n`;
}

function sentenceOf({ operation, note, outcome }: Step): string {
  const detail = { ...note.detail, ...outcome };
  const task = note.task ?? (typeof detail.task === 'string' ? detail.task : null);
  const { verb, object } = operation.wording ?? defaultWording(operation.name);
  const text = oneLine(`${verb[0]} ${object(detailsOf({ subject: note.subject, task, detail }))}`);
  return capitalize(text);
}
