import type { Topic } from './happening';

export const TOPIC_WORDS: Record<Topic, string> = {
  'question.asked': 'A new question',
  'question.answered': 'An answer',
  'decision.made': 'A decision awaiting veto',
  'verdict.changed': 'A verdict that changed',
};
