import * as z from 'zod';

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

export const entrySchema = z.object({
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
export type Entry = z.infer<typeof entrySchema>;
