import path from 'node:path';
import * as z from 'zod';
import { listOf } from '@/lib/system/words';
import { type KeyPath, valueAt } from '@/lib/system/yaml-read';

/** One audited call: its intent, with its outcome if one was recorded. */
export interface Act {
  id: number;
  at: string;
  operation: string;
  outcome: 'done' | 'failed' | 'unknown';
  actor: string;
  role: string;
  onBehalfOf: string | null;
  task: string | null;
  subject: string;
  detail: Record<string, unknown>;
}

/** What a row is about. Each surface makes its own address of it. */
export const aboutSchema = z.object({
  kind: z.enum([
    'run',
    'task',
    'bundle',
    'repo',
    'toggle',
    'question',
    'scope',
    'packs',
    'graph',
    'advice',
    'proposal',
  ]),
  id: z.string(),
});
export type About = z.infer<typeof aboutSchema>;

export const activityEntrySchema = z.object({
  id: z.number(),
  at: z.string(),
  kind: z.string(),
  actor: z.string(),
  role: z.string(),
  on_behalf_of: z.string().nullable(),
  task: z.string().nullable(),
  outcome: z.enum(['done', 'failed', 'unknown']),
  /** What follows the actor's name, such as `waived dirty for SHOP-4.` */
  text: z.string(),
  reason: z.string().nullable(),
  /** Why it failed, or that no outcome is known. */
  note: z.string().nullable(),
  forced: z.boolean(),
  about: aboutSchema.nullable(),
});
export type ActivityEntry = z.infer<typeof activityEntrySchema>;

/** What a wording has to go by. A failed call has only its intent's detail, so any of it may be empty. */
export interface ActDetails extends Pick<Act, 'subject' | 'task'> {
  /** A value of the detail as text, a list in words; else empty. */
  get(...keys: KeyPath): string;
}

/** How the activity page and a commit message tell of an operation. */
export interface Wording {
  /** As in "tried to waive", and as in "Ada waived". */
  verb: readonly [base: string, past: string];
  object(act: ActDetails): string;
  /** What the entry links to. */
  about?: About['kind'] | ((act: ActDetails) => About | null);
}

/** A clause that is left out when its value is. */
export const clause = (lead: string, value: string | null, tail = ''): string =>
  value ? `${lead}${value}${tail}` : '';

export function detailsOf({ subject, task, detail }: Pick<Act, 'subject' | 'task' | 'detail'>): ActDetails {
  const isShown = (value: unknown): boolean => typeof value === 'string' || typeof value === 'number' || value === true;
  const get = (...keys: KeyPath): string => listOf([valueAt(detail, keys)].flat().filter(isShown).map(String));
  return { subject, task, get };
}

export function aboutOf(kind: About['kind'], { subject, task, get }: ActDetails): About | null {
  const ids: Partial<Record<About['kind'], string | null>> = {
    task,
    bundle: task,
    run: get('run'),
    question: get('id'),
    advice: get('id'),
    proposal: get('name'),
    scope: path.posix.basename(subject),
  };
  const id = kind in ids ? ids[kind] : subject;
  return id ? { kind, id } : null;
}

/** For an operation that has none, such as one that a newer deck recorded. */
export function defaultWording(operation: string): Wording {
  const step = operation.replace(/[._]+/g, ' ');
  return { verb: ['use', 'used'], object: (act) => `“${step}” on ${act.subject}`, about: 'bundle' };
}

const NO_OUTCOME = 'No outcome is recorded: it is still under way, or it was cut short.';

/** A sentence that ends in somebody's own words may have its mark already. */
const withFullStop = (text: string): string => (/[.?!…]”?$/.test(text) ? text : `${text}.`);

/** Puts an act into words. Only one that is known to be done gets the past tense. */
export function activityEntryOf(
  act: Act,
  { verb, object, about }: Wording = defaultWording(act.operation),
): ActivityEntry {
  const { id, at, operation, outcome, actor, role, onBehalfOf, task } = act;
  const details = detailsOf(act);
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
    text: withFullStop(`${clause('(for ', onBehalfOf, ') ')}${lead} ${object(details)}`),
    reason: details.get('reason') || details.get('why') || details.get('after', 'reason') || null,
    note: { done: null, failed: details.get('error') || 'It failed.', unknown: NO_OUTCOME }[outcome],
    forced: act.detail.forced === true,
    about: typeof about === 'string' ? aboutOf(about, details) : (about?.(details) ?? null),
  };
}

/** The kind of an operation is the first part of its name, unless this table has a better word. */
const KINDS: Record<string, string> = {
  ask: 'questions',
  gates: 'runs',
  'bundles.waive': 'waivers',
  'bundles.withdraw_waiver': 'waivers',
  login: 'access',
  pack: 'packs',
  scope: 'scopes',
  token: 'access',
  account: 'access',
  people: 'access',
};

export function kindOf(operation: string): string {
  const [family = operation] = operation.split('.');
  return KINDS[[operation, family].find((key) => Object.hasOwn(KINDS, key)) ?? ''] ?? family;
}
