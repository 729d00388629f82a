import * as z from 'zod';

/** What a channel can ask to be told. */
export const topicSchema = z.enum(['question.asked', 'question.answered', 'decision.made', 'verdict.changed']);
export type Topic = z.infer<typeof topicSchema>;

/** One try at a delivery. */
export const attemptSchema = z.object({
  at: z.string(),
  /** The receiver's HTTP status. Null when it gave none. */
  status: z.number().nullable(),
  /** Null when it was delivered. */
  error: z.string().nullable(),
});
export type Attempt = z.infer<typeof attemptSchema>;

/** Something that people are told, in terms that suit any channel. */
export interface Happening {
  topic: Topic | 'test';
  at: string;
  task: string | null;
  /** One line. */
  summary: string;
  /** What a person needs beside the summary. */
  lines: string[];
  /** Its page, under the public address. */
  url: string | null;
  /** For a program. */
  data: Record<string, unknown>;
}
