import type { Act, Entry } from './act';
import { fallbackFor, kindOf, readingOf, WORDINGS } from './wordings';

const NO_OUTCOME = 'No outcome is recorded: it is still under way, or it was cut short.';

/** A sentence that ends in somebody's own words may have its mark already. */
const withFullStop = (text: string): string => (/[.?!…]”?$/.test(text) ? text : `${text}.`);

/** Puts an act into words. Only one that is known to be done gets the past tense. */
export function entryOf(act: Act): Entry {
  const { id, at, operation, outcome, actor, role, onBehalfOf, task } = act;
  const { verb, object, about } = WORDINGS[operation] ?? fallbackFor(operation);
  const reading = readingOf(act);
  const lead = { done: verb[1], failed: `tried to ${verb[0]}`, unknown: `began to ${verb[0]}` }[outcome];
  return {
    id,
    at,
    kind: kindOf(operation),
    actor,
    role,
    on_behalf_of: onBehalfOf,
    task,
    outcome,
    text: withFullStop(`${onBehalfOf ? `(for ${onBehalfOf}) ` : ''}${lead} ${object(reading)}`),
    reason: reading.get('reason') || reading.get('why') || reading.get('after', 'reason') || null,
    note: { done: null, failed: reading.get('error') || 'It failed.', unknown: NO_OUTCOME }[outcome],
    forced: act.detail.forced === true,
    about: about?.(reading) ?? null,
  };
}
