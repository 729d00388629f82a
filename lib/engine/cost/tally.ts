import { dollarsOf, type Pricing, priceOf } from './pricing';
import type { Replies, Reply } from './replies';
import { addTo, inOrder, type Models, type ModelTotal } from './totals';

/** Each reply is priced by itself, because its speed, its region and the length of its prompt bear on the price. */
export function tally(replies: Replies, pricing: Pricing, counts: (reply: Reply) => boolean): Models {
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
    addTo(models, model, total);
  }
  return inOrder(models);
}
