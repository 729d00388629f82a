import * as z from 'zod';

/** What a channel can ask to be told. */
export const topicSchema = z.enum(['question.asked', 'question.answered', 'decision.made', 'verdict.changed']);
export type Topic = z.infer<typeof topicSchema>;

export const TOPIC_WORDS: Record<Topic, string> = {
  'question.asked': 'A new question',
  'question.answered': 'An answer',
  'decision.made': 'A decision awaiting veto',
  'verdict.changed': 'A verdict that changed',
};

/** One try at a delivery. */
export const attemptSchema = z.object({
  at: z.string(),
  /** The receiver's HTTP status. Null when it gave none. */
  status: z.number().nullable(),
  /** Null when it was delivered. */
  error: z.string().nullable(),
});
export type Attempt = z.infer<typeof attemptSchema>;
