import * as z from 'zod';
import { documentSchema } from '@/lib/engine/packs/documents';
import { vendoredViewSchema } from '@/lib/engine/packs/vendor/ledger';
import { problemSchema, sourceSchema } from '@/lib/system/problems';
import { historySchema } from './history';

const text = z.string().nullable();
/** Null when the file that holds them cannot be read. */
const count = z.number().nullable();

export const findingSchema = problemSchema.extend({
  kind: z.enum([
    'invalid',
    'unread',
    'rule_matches_nothing',
    'rule_repeats_gate',
    'rule_could_be_gate',
    'gate_never_caught',
    'gate_never_ran',
    'toggle_no_choice',
    'toggle_never_asked',
  ]),
  /** A finding is a fact. A hint is a guess from wording. `unchecked` is what the review could not look at. */
  level: z.enum(['error', 'finding', 'hint', 'unchecked']),
});
export type Finding = z.infer<typeof findingSchema>;

export const packSummarySchema = z.object({
  /** Its name, with `~2` and so on where several packs share one. */
  id: z.string(),
  pack: z.string(),
  path: z.string(),
  kind: z.enum(['named', 'layer', 'repository']),
  /** `deck:NAME` for a pack that comes with deck. */
  shipped: text,
  /** Its place in the merge order, from 1. Null while it waits for its scope. */
  position: count,
  scope: text,
  bound_to: text,
  requires: z.array(z.string()),
  description: text,
  rules: z.number(),
  skills: z.number(),
  agents: z.number(),
  toggles: count,
  gates: count,
  always_on_chars: z.number(),
  /** Of the gates whose command it gives. Null when it gives none. */
  history: historySchema.nullable(),
  findings: z.array(findingSchema),
});

export const packDetailSchema = z.object({
  summary: packSummarySchema,
  documents: z.array(documentSchema),
  gates: z
    .array(
      z.object({
        id: z.string(),
        title: z.string(),
        from_level: z.string(),
        command: text,
        overrides: z.boolean(),
        source: sourceSchema,
        history: historySchema,
      }),
    )
    .nullable(),
  toggles: z
    .array(
      z.object({
        id: z.string(),
        title: z.string(),
        summary: text,
        values: z.array(z.string()),
        default: text,
        /** The keys that it replaces in an earlier toggle; null for a toggle of its own. */
        overrides: z.array(z.string()).nullable(),
        source: sourceSchema,
      }),
    )
    .nullable(),
  vendored: z.array(vendoredViewSchema).nullable(),
});
export type PackDetail = z.infer<typeof packDetailSchema>;
