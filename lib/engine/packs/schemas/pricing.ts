import * as z from 'zod';
import { field } from '@/lib/system/yaml-schema';

const amount = (about: string) =>
  field.number.refine((value) => value >= 0 && value < 1e9, 'a number from 0, below a billion').describe(about);

const priceSchema = z.object({
  input: amount('US dollars for a million input tokens.'),
  output: amount('US dollars for a million output tokens.'),
  cache_read: amount('US dollars for a million tokens read from the cache, in place of the multiplier.').optional(),
  fast: amount('How many times the price a reply in fast mode costs.').optional(),
  long_prompt: z
    .object({
      above: amount('The tokens of a prompt, cached ones included, past which the higher price holds.'),
      times: amount('How many times the price such a reply costs.'),
    })
    .optional()
    .describe('A higher price for long prompts.'),
  note: field.text.optional().describe('Shown beside each estimate that uses this price.'),
});
export type Price = z.infer<typeof priceSchema>;

export const pricingFileSchema = z.object({
  version: field.version,
  as_of: field.text.optional().describe('The day on which these prices were looked up, such as 2026-08-21.'),
  multipliers: z
    .object({
      cache_write_5m: amount('Times the input price, for a five-minute cache write.').optional(),
      cache_write_1h: amount('Times the input price, for a one-hour cache write.').optional(),
      cache_read: amount('Times the input price, for a cache read.').optional(),
      us_only: amount('Times the whole price, for a reply that was computed in the US alone.').optional(),
    })
    .optional()
    .describe('What holds for every model.'),
  models: field.map(priceSchema).describe('Prices by the exact id of a model. A date at its end may be left out.'),
});
