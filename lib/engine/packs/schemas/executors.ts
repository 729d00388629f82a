import * as z from 'zod';
import { LIMITS } from '@/lib/system/limits';
import { field } from '@/lib/system/yaml-schema';

export const ADAPTERS = ['claude', 'codex', 'gemini', 'command', 'openai'] as const;
export const MODES = ['ask', 'council', 'propose', 'delegate'] as const;
export type Mode = (typeof MODES)[number];

const text = field.text.optional();

/** No key has a default here: an override replaces only the keys that it gives. */
const entrySchema = z.object({
  name: z
    .string()
    .refine(
      (name) => /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]{0,47}$/u.test(name),
      'a name of letters, digits, dots and dashes',
    )
    .describe('What commands call it.'),
  adapter: z.enum(ADAPTERS).optional().describe('How it is reached: a CLI, any command, or OpenAI-compatible HTTP.'),
  provider: text.describe("Who runs the model, and so who gets the text. For a CLI, that CLI's maker by default."),
  model: text.describe("The model's id. A CLI uses its own default without one."),
  role: text.describe('What it looks for in a council, such as security.'),
  modes: field.oneOrMore
    .pipe(z.array(z.enum(MODES)))
    .optional()
    .describe('What it may be used for. All but delegate by default.'),
  timeout: field.number
    .pipe(z.number().positive('more than 0').max(LIMITS.advisorSecondsMost, `at most ${LIMITS.advisorSecondsMost}`))
    .optional()
    .describe(`Seconds for one call. ${LIMITS.advisorSeconds} by default.`),
  keywords: field.oneOrMore.optional().describe('Words in a task that route it here.'),
  fallback: text.describe('The executor that stands in when this one fails. Each use is recorded.'),
  program: text.describe('For a CLI: its path, if it is not on PATH under its own name.'),
  command: text.describe('For the adapter "command": it gets the prompt on stdin, and prints the answer.'),
  url: z
    .url({ protocol: /^https?$/, error: 'an http or https address' })
    .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), 'an address without a password; use key_env')
    .optional()
    .describe('For the adapter "openai": the address before /chat/completions.'),
  key_env: z
    .string()
    .regex(/^[A-Z_][A-Z0-9_]*$/, 'the name of an environment variable, never the key itself')
    .optional()
    .describe('The variable that holds its key.'),
  overrides: field.flag.optional().describe('Changes the given keys of an earlier executor with this name.'),
});
export type ExecutorEntry = z.output<typeof entrySchema>;

export const executorsFileSchema = z.object({
  version: field.version,
  executors: field.list(entrySchema).describe('The models that deck may consult.'),
});
