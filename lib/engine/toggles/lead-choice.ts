import * as z from 'zod';

/** What a lead chose for a task. It is kept in the records, and is part of that task's policy. */
export const leadChoiceSchema = z.object({
  id: z.string(),
  value: z.string(),
  reason: z.string().nullable(),
  actor: z.string(),
});
export type LeadChoice = z.infer<typeof leadChoiceSchema>;
