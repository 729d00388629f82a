import * as z from 'zod';
import { stageSchema } from '@/lib/engine/consultations/consultation';
import { waiverSchema } from '@/lib/engine/runs/records';
import { sourceSchema } from '@/lib/system/problems';
import { BLOCKER_KINDS } from './blocker-kinds';

const names = z.array(z.string());
const text = z.string().nullable();

/** Where a claim comes from: a run or one check of it, a repository's report, a toggle, a metric, or a line of a file. */
export const linkSchema = z.object({
  run: z.string().optional(),
  check: z.string().optional(),
  repo: z.string().optional(),
  toggle: z.string().optional(),
  task: z.string().optional(),
  /** With `task`: that stage's summary. */
  stage: stageSchema.optional(),
  question: z.string().optional(),
  metric: z.string().optional(),
  source: sourceSchema.optional(),
});
export type Link = z.infer<typeof linkSchema>;

/** What an edit of the policy replaced, and with what. */
const editSchema = z.object({ before: z.string(), after: z.string() });

const blockerSchema = z.object({
  /** Names it in `deck waive`, such as `failed:unit@ledger`. */
  id: z.string(),
  kind: z.enum(BLOCKER_KINDS),
  why: z.string(),
  fix: z.string(),
  /** Does the fix, or begins it. */
  command: text.optional(),
  edit: editSchema.optional(),
  link: linkSchema,
  /** The digest that a waiver is tied to. Null when it cannot be waived, because a change would go unseen. */
  inputs: text,
});
export type Blocker = z.infer<typeof blockerSchema>;

const caveatSchema = z.object({ kind: z.string(), text: z.string(), link: linkSchema });
export type Caveat = z.infer<typeof caveatSchema>;

const stepSchema = z.object({ title: z.string(), detail: text, command: text, link: linkSchema, blockers: names });
export type Step = z.infer<typeof stepSchema>;

/** Worst first. */
export const CHECK_STATES = ['failed', 'blocked', 'stale', 'missing', 'passed', 'skipped'] as const;
export type CheckStatus = (typeof CHECK_STATES)[number];

export const verdictSchema = z.object({
  ready: z.boolean(),
  /** `pending`: nothing blocks but a base or a head that has moved on, or a check that still runs. */
  state: z.enum(['ready', 'ready_with_waivers', 'pending', 'not_ready']),
  headline: z.string(),
  waivers: z.array(
    waiverSchema
      .omit({ task: true, inputs: true, edits: true })
      .extend({ why: z.string(), link: linkSchema, edit: editSchema.optional() }),
  ),
  blockers: z.array(blockerSchema),
  /** The shortest way to READY. */
  steps: z.array(stepSchema),
  /** Set when the level is below the team's. It is among the caveats too. */
  lowered: z.object({ level: z.string(), team_level: z.string(), reason: text, text: z.string() }).nullable(),
  caveats: z.array(caveatSchema),
  /** The caveats' texts. */
  qualifiers: names,
  /** The verdict holds for these commits alone: each head, merged into that base. */
  heads: z.array(z.object({ repo: z.string(), branch: text, head: z.string(), base: text.default(null) })),
  /** Checkouts that deck knew and cannot see now, each as it was last seen. */
  unseen: z.array(z.object({ repo: z.string(), machine: z.string(), at: z.string() })).default([]),
  /** When the oldest checkout report behind it was made. */
  reported: text,
});
export type Verdict = z.infer<typeof verdictSchema>;
