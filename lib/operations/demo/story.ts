import { call } from '@/lib/operations/call';
import { proposeFromHistory } from '@/lib/operations/proposals/from-history';
import { makeChoices } from './choices';
import { askQuestions } from './questions';
import type { Shop } from './shop';
import { generateCosts } from './transcripts';

/** The demo's tasks, in the order in which to show them. */
export const TASKS = [
  {
    id: 'SHOP-101',
    ready: true,
    story: 'a gift note, from the schema to the receipt; every rung passed, and coverage slid',
  },
  { id: 'SHOP-102', ready: false, story: 'retries in payments; it passed, then SHOP-101 changed storefront' },
  { id: 'SHOP-103', ready: false, story: 'search without accents; a unit test fails' },
] as const;

/**
 * The shop's history: real commits and real runs, in order. Each patch is a file in packs/demo/changes.
 * A commit makes earlier results stale throughout its reach, so SHOP-101 must stay the last to change its own.
 */
export async function tellStory(shop: Shop): Promise<void> {
  await makeChoices(shop);

  // No edge says that infra follows search, so the history has one to propose.
  for (const [index, field] of ['title', 'brand', 'colour'].entries()) {
    await shop.listField('search', `SHOP-9${index + 1} Search by ${field}`, field, 60 - index * 10);
    await shop.listField('infra', `SHOP-9${index + 1} Index the ${field}`, field, 59 - index * 10);
  }

  // Coverage in orders slides while its tests pass.
  await shop.claim('SHOP-98');
  await shop.commit('orders', 'refuse-invalid-order', 'SHOP-98 Test that an invalid order is refused');
  await shop.runGates('SHOP-98', 'orders');
  await shop.accept('SHOP-98', 1);
  await shop.close('SHOP-98');

  await shop.claim('SHOP-99');
  await shop.commit('orders', 'discount', 'SHOP-99 Take a discount off an order');
  await shop.runGates('SHOP-99', 'orders', ['unit']);
  await shop.commit('orders', 'discount-codes', 'SHOP-99 Redeem a discount code');
  await shop.runGates('SHOP-99', 'orders', ['unit']);
  await shop.close('SHOP-99', 'The sale starts today, and the unit tests of orders pass.');

  await shop.commit('infra', 'longer-timeout', 'SHOP-100 Give a payment five more seconds');
  await shop.cutCorner(
    'SHOP-100',
    'infra',
    'Checkouts are timing out now, and one number changes.',
    'I read the change. The unit tests run after the incident.',
  );

  await shop.claim('SHOP-101');
  await shop.commit('schema', 'gift-note-schema', 'SHOP-101 Let an order carry a gift note');
  await shop.commit('orders', 'gift-note-orders', 'SHOP-101 Keep the gift note on the order');

  await shop.claim('SHOP-102', 'payments-agent');
  await shop.commit('payments', 'retry-busy-gateway', 'SHOP-102 Ask a busy gateway again');
  await shop.runGates('SHOP-102', 'payments');

  await shop.claim('SHOP-103', 'search-agent');
  await shop.commit('search', 'search-without-accents', 'SHOP-103 Ignore accents in searches');
  await shop.runGates('SHOP-103', 'search');

  await shop.commit('storefront', 'gift-note-storefront', 'SHOP-101 Print the gift note on the receipt');
  await shop.runGates('SHOP-101', 'schema');
  await shop.accept('SHOP-101', 1);
  await shop.accept('SHOP-101', 2);
  await shop.commitAll('packs', 'Bring the board up to date');

  await askQuestions(shop);
  await call(proposeFromHistory, shop.context(), {});
  await generateCosts(shop);
  await shop.mountAndLearn('SHOP-102', 'payments', 'charge-once', 'A retry sends the key of the first try.');
}
