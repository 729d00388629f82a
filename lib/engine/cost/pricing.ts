import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import { readPacks } from '@/lib/engine/packs/load';
import { type Price, pricingFileSchema } from '@/lib/engine/packs/schemas/pricing';
import { packagePath } from '@/lib/system/package';
import { readYaml } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';
import type { Replies, Reply } from './replies';
import { addModelTotal, type Models, type ModelTotal, sortByCost } from './totals';

const MULTIPLIERS = ['cache_write_5m', 'cache_write_1h', 'cache_read', 'us_only'] as const;

interface Pricing {
  models: Map<string, Price>;
  multipliers: Record<(typeof MULTIPLIERS)[number], number>;
  /** Every table that was read, with its date. It holds no path, because it goes to the team's records. */
  source: string;
}

/** deck's own table, then each pack's, then this machine's. Later is stronger, model by model. */
export function readPricing(knowledge: Knowledge): Pricing {
  const inPack = (dir: string): string => path.join(dir, 'config', 'pricing.yaml');
  const tables = [
    { name: 'list prices', file: inPack(packagePath('packs', 'core')) },
    ...knowledge
      .part(readPacks)
      .packs.map(({ name, dir }) => ({ name: `the prices of pack ${name}`, file: inPack(dir) })),
    { name: 'a local pricing.yaml', file: path.join(knowledge.location.stateDir, 'pricing.yaml') },
  ];
  const models = new Map<string, Price>();
  const multipliers = { cache_write_5m: 1, cache_write_1h: 1, cache_read: 1, us_only: 1 };
  const sources: string[] = [];
  for (const { name, file } of tables) {
    const yaml = readYaml(file);
    if (!yaml.exists) continue;
    const table = parseFile(yaml, pricingFileSchema, knowledge.warnings);
    if (Object.keys(table.models).length === 0 && !table.multipliers) {
      const next = 'Put each model under "models", with its "input" and "output".';
      knowledge.warnings.push({ message: 'This file sets no price.', next, source: { file } });
      continue;
    }
    for (const [id, price] of Object.entries(table.models)) {
      // These two are ratios, so they outlast a change of the price.
      const { fast, long_prompt } = models.get(id) ?? {};
      models.set(id, { fast, long_prompt, ...price });
    }
    for (const key of MULTIPLIERS) multipliers[key] = table.multipliers?.[key] ?? multipliers[key];
    sources.push(table.as_of ? `${name} of ${table.as_of}` : name);
  }
  return { models, multipliers, source: sources.join(', then ') };
}

/** Never by family or prefix: prices differ within one. */
const priceOf = ({ models }: Pricing, model: string): Price | undefined =>
  models.get(model) ?? models.get(model.replace(/(-\d{8})?(\[1m\])?$/, ''));

function dollarsOf({ multipliers }: Pricing, price: Price, reply: Reply): number {
  const { input, output, cache_write_5m, cache_write_1h, cache_read } = reply;
  const written = cache_write_5m * multipliers.cache_write_5m + cache_write_1h * multipliers.cache_write_1h;
  const read = cache_read * (price.cache_read ?? price.input * multipliers.cache_read);
  const prompt = input + cache_write_5m + cache_write_1h + cache_read;
  const times =
    (reply.fast ? (price.fast ?? 1) : 1) *
    (reply.usOnly ? multipliers.us_only : 1) *
    (price.long_prompt && prompt > price.long_prompt.above ? price.long_prompt.times : 1);
  return (((input + written) * price.input + read + output * price.output) * times) / 1e6;
}

/** Each reply is priced by itself, because its speed, its region and the length of its prompt bear on the price. */
export function priceReplies(replies: Replies, pricing: Pricing, counts: (reply: Reply) => boolean): Models {
  const models = new Map<string, ModelTotal>();
  for (const reply of replies.all()) {
    if (!counts(reply)) continue;
    const { model, input, output, cache_write_5m, cache_write_1h, cache_read } = reply;
    const price = priceOf(pricing, model);
    const usd = price ? dollarsOf(pricing, price, reply) : null;
    const total: ModelTotal = { messages: 1, input, output, cache_write_5m, cache_write_1h, cache_read, usd };
    if (!price) total.note = 'It has no price. Give it one in pricing.yaml.';
    else if (reply.fast && price.fast === undefined) total.note = 'Fast mode has no price, so the usual one was used.';
    else if (price.note) total.note = price.note;
    addModelTotal(models, model, total);
  }
  return sortByCost(models);
}
