import * as z from 'zod';

/** Somebody on a tracker. */
const accountSchema = z.object({
  /** What the tracker assigns by: a login, an account id. */
  id: z.string(),
  /** What it shows. */
  name: z.string(),
});
export type Account = z.infer<typeof accountSchema>;

/** An item on a tracker, in the words that all trackers share. */
export const ticketSchema = z.object({
  /** As people write it: `#31`, `OPS-7`, `4211`. */
  id: z.string(),
  title: z.string(),
  /** As Markdown, so that headings and checklists read alike on every tracker. */
  body: z.string(),
  done: z.boolean(),
  /** Who has claimed it. */
  holders: z.array(accountSchema),
  /** Who owns a Gerrit change. That is no claim. */
  author: z.string().nullable(),
  labels: z.array(z.string()),
  /** Jira's components; for Gerrit, the last segment of the project. */
  components: z.array(z.string()),
  url: z.string().nullable(),
  kind: z.enum(['issue', 'pull', 'change']),
});
export type Ticket = z.infer<typeof ticketSchema>;
