import * as z from 'zod';
import type { Blocker } from '@/lib/engine/verdict/schema';
import { unique } from '@/lib/system/words';
import { describePlace } from './places';
import type { Bundle, CheckState } from './schema';
import { BASE_WORDS, ORIGIN_WORDS, VERDICT_WORDS } from './words';

const KINDS = ['verdict', 'commit', 'base', 'check', 'blocker', 'waiver', 'criterion', 'decision', 'caveat'] as const;

/** One thing that two bundles of a task say differently. Null where a bundle does not have it. */
export const differenceSchema = z.object({
  kind: z.enum(KINDS),
  subject: z.string(),
  before: z.string().nullable(),
  after: z.string().nullable(),
});
export type Difference = z.infer<typeof differenceSchema>;

type Claims = [subject: string, said: string][];

const describeCheckState = ({ status, origin, stage, on_base }: CheckState): string =>
  [
    origin ? `${status}, ${ORIGIN_WORDS[origin]}` : status,
    stage && status !== 'blocked' && describePlace(stage),
    on_base && BASE_WORDS[on_base],
  ]
    .filter(Boolean)
    .join('. ');
const editedTo = (edit: Blocker['edit']): string => (edit ? ` (${edit.before} → ${edit.after})` : '');
const inRepo = (name: string, repo: string | null): string => (repo === null ? name : `${name} in ${repo}`);

/** All that a reviewer relies on. Times and run ids are left out: they move without changing anything. */
const CLAIMS: Record<Difference['kind'], (bundle: Bundle) => Claims> = {
  verdict: ({ verdict, verification, frozen }) => [
    ['The verdict', `${VERDICT_WORDS[verdict.state]}${frozen ? `, ${frozen.cause}` : ''}`],
    ['The level', verification.configured_level],
  ],
  commit: ({ verdict }) => verdict.heads.map(({ repo, head }) => [repo, head.slice(0, 12)]),
  // A head that is its own base has been named already.
  base: ({ verdict }) =>
    verdict.heads.flatMap(({ repo, head, base }): Claims => (base && base !== head ? [[repo, base.slice(0, 12)]] : [])),
  check: ({ verification }) =>
    verification.gates.flatMap(({ id, checks }) =>
      checks.map((check): Claims[0] => [inRepo(id, check.repo), describeCheckState(check)]),
    ),
  // A check's blocker would only repeat the check.
  blocker: ({ verdict }) =>
    verdict.blockers
      .filter(({ kind }) => !['failed', 'blocked', 'stale', 'behind', 'missing', 'criterion'].includes(kind))
      .map(({ why, edit }) => [why, `blocks${editedTo(edit)}`]),
  waiver: ({ verdict, review }) => [
    ...verdict.waivers.map(({ why, actor, reason, edit }): Claims[0] => [
      why,
      `waived by ${actor}: ${reason}${editedTo(edit)}`,
    ]),
    ...review.check_changes.flatMap(
      ({ summary, repo, acknowledged }): Claims =>
        acknowledged ? [[`${repo}: ${summary}`, `acknowledged by ${acknowledged.actor}`]] : [],
    ),
  ],
  criterion: ({ task }) => task.criteria.map(({ text, accepted }) => [text, accepted ? 'accepted' : 'not accepted']),
  decision: ({ decisions }) => decisions.recorded.map(({ title, repo, value }) => [inRepo(title, repo), value]),
  caveat: ({ verdict }) => verdict.qualifiers.map((text) => [text, 'noted']),
};

export function differencesBetween(earlier: Bundle, later: Bundle): Difference[] {
  return KINDS.flatMap((kind) => {
    const [before, after] = [new Map(CLAIMS[kind](earlier)), new Map(CLAIMS[kind](later))];
    return unique([...after.keys(), ...before.keys()])
      .map((subject) => ({ kind, subject, before: before.get(subject) ?? null, after: after.get(subject) ?? null }))
      .filter((each) => each.before !== each.after);
  });
}
