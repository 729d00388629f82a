import * as z from 'zod';

const names = z.array(z.string());

/** What a result that was made on the stage says of it. */
export const stageRecordSchema = z.object({
  /** `unit` holds the upstream package `name`. A pass has the proof of each. */
  links: z.array(
    z.object({
      consumer: z.string(),
      ecosystem: z.string(),
      name: z.string(),
      unit: z.string(),
      version: z.string().nullable(),
      proof: z.string().nullable(),
    }),
  ),
  /** The descriptor's `prepare` of each unit whose code it may have started. */
  prepares: z.array(z.object({ unit: z.string(), command: z.string() })).default([]),
  /** The files of this machine that it took along. */
  carried: names,
  /** Shown, and never compared. */
  tools: names,
  /** The second check of a consumer that the task changed: with the versions that it pins. */
  as_pinned: z.object({ passed: z.boolean(), reason: z.string().nullable() }).optional(),
});
export type StageRecord = z.infer<typeof stageRecordSchema>;
