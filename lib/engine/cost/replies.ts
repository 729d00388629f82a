import * as z from 'zod';
import { jsonLines } from '@/lib/system/json-lines';
import { isRecord } from '@/lib/system/yaml-read';
import { modelIdSchema, type Tokens } from './totals';
import { filesOf, type Transcript } from './transcripts';

/** What one reply of a model used. */
export interface Reply extends Tokens {
  model: string;
  /** In milliseconds; NaN when its line has no time. */
  at: number;
  fast: boolean;
  usOnly: boolean;
  /** The sessions that hold a copy, in the order in which they were read. */
  sessions: readonly string[];
}

/** The key that marks each line of the demo's transcripts. */
export const GENERATED_KEY = 'generated_by_deck';

// The upper bound keeps a sum of millions of them a safe integer.
const count = z.int().min(0).max(1e9).nullish();
const messageSchema = z.object({
  id: z.string().nullish(),
  model: modelIdSchema.catch('unknown'),
  usage: z.object({
    input_tokens: count,
    output_tokens: count,
    cache_read_input_tokens: count,
    cache_creation_input_tokens: count,
    cache_creation: z.object({ ephemeral_5m_input_tokens: count, ephemeral_1h_input_tokens: count }).nullish(),
    speed: z.string().nullish(),
    inference_geo: z.string().nullish(),
  }),
});
type Usage = z.infer<typeof messageSchema>['usage'];

/** The replies in some transcripts, each once: one spans several lines, and a forked session repeats its parent's. */
export class Replies {
  /** Lines that were torn, too long, or had counts that are no counts, by session. */
  readonly skipped = new Map<string, number>();
  readonly generated = new Set<string>();
  private readonly byId = new Map<string | number, Reply>();
  /** One string for each model, not one for each reply. */
  private readonly models = new Map<string, string>();

  all(): Iterable<Reply> {
    return this.byId.values();
  }

  read(transcript: Transcript): void {
    const { session } = transcript;
    const sessions = [session];
    for (const file of filesOf(transcript)) {
      for (const entry of jsonLines(file, '"usage"')) {
        if (entry?.[GENERATED_KEY]) this.generated.add(session);
        if (!entry || !this.add(entry, sessions)) this.skipped.set(session, (this.skipped.get(session) ?? 0) + 1);
      }
    }
  }

  /** False when the line is a reply that cannot be read. */
  private add({ type, message, timestamp, uuid }: Record<string, unknown>, ownSession: readonly string[]): boolean {
    if ((type ?? 'assistant') !== 'assistant' || !isRecord(message)) return true;
    if (!message.usage || message.model === '<synthetic>') return true;
    const parsed = messageSchema.safeParse(message);
    if (!parsed.success) return false;
    const { id, model, usage } = parsed.data;
    const key = id || (typeof uuid === 'string' && uuid) || this.byId.size;
    const known = this.byId.get(key);
    const isNewInSession = known && known.sessions.at(-1) !== ownSession[0];
    if (isNewInSession) known.sessions = known.sessions.concat(ownSession);
    // An early copy holds only the output so far.
    if (known && known.output > (usage.output_tokens ?? 0)) return true;
    if (!this.models.has(model)) this.models.set(model, model);
    const at = typeof timestamp === 'string' ? Date.parse(timestamp) : Number.NaN;
    this.byId.set(key, replyOf(usage, this.models.get(model) ?? model, at, known?.sessions ?? ownSession));
    return true;
  }
}

function replyOf(usage: Usage, model: string, at: number, sessions: readonly string[]): Reply {
  const hour = usage.cache_creation?.ephemeral_1h_input_tokens ?? 0;
  // The split repeats the sum. What it leaves out was written for five minutes.
  const rest = (usage.cache_creation_input_tokens ?? 0) - hour;
  return {
    model,
    at,
    sessions,
    input: usage.input_tokens ?? 0,
    output: usage.output_tokens ?? 0,
    cache_write_5m: Math.max(usage.cache_creation?.ephemeral_5m_input_tokens ?? 0, rest),
    cache_write_1h: hour,
    cache_read: usage.cache_read_input_tokens ?? 0,
    fast: usage.speed === 'fast',
    usOnly: usage.inference_geo === 'us',
  };
}
