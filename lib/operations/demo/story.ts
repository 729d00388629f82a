import { call } from '@/lib/operations/call';
import { proposeFromHistory } from '@/lib/operations/proposals/draft';
import { makeChoices } from './choices';
import { askQuestions } from './questions';
import type { Shop } from './shop';
import { generateCosts } from './transcripts';

/** The demo's tasks, in the order in which to show them. */
export const TASKS = [
  {
    id: 'SHOP-101',
    state: 'ready',
    story: 'a gift note in three repositories; every rung passed, and coverage slid',
  },
  { id: 'SHOP-102', state: 'not_ready', story: 'retries in payments; it passed, then got one more commit' },
  { id: 'SHOP-103', state: 'not_ready', story: 'search without accents; a unit test fails' },
  { id: 'SHOP-108', state: 'pending', story: 'spaces around a search; it passed, then its base moved on' },
  { id: 'SHOP-109', state: 'not_ready', story: 'quicker journeys; it narrows a gate, which waits for a lead' },
] as const;

/**
 * The shop's history: real commits and real runs, in order. Each patch is a file in packs/demo/changes.
 * A commit on main moves the base of every task that reaches it, so none may follow the run of SHOP-101 in its reach.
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
  await shop.runGates('SHOP-98');
  await shop.accept('SHOP-98', 1);
  await shop.close('SHOP-98');

  await shop.claim('SHOP-99');
  await shop.commit('orders', 'discount', 'SHOP-99 Take a discount off an order');
  await shop.runGates('SHOP-99', ['unit']);
  await shop.commit('orders', 'discount-codes', 'SHOP-99 Redeem a discount code');
  await shop.runGates('SHOP-99', ['unit']);
  await shop.close('SHOP-99', 'The sale starts today, and the unit tests of orders pass.');

  await shop.commit('infra', 'longer-timeout', 'SHOP-100 Give a payment five more seconds');

  // On main, so that the checkouts are what will merge for every task that reaches them.
  await shop.claim('SHOP-101');
  await shop.commit('schema', 'gift-note-schema', 'SHOP-101 Let an order carry a gift note');
  await shop.commit('orders', 'gift-note-orders', 'SHOP-101 Keep the gift note on the order');
  await shop.commit('storefront', 'gift-note-storefront', 'SHOP-101 Print the gift note on the receipt');

  await shop.claim('SHOP-102', 'payments-agent');
  await shop.commit('payments', 'retry-busy-gateway', 'SHOP-102 Ask a busy gateway again');
  await shop.runGates('SHOP-102');
  await shop.commit('payments', 'retry-once-more', 'SHOP-102 Ask up to four times');

  // infra is coupled to payments, so its run comes after the last commit there.
  await shop.cutCorner(
    'SHOP-100',
    'Checkouts are timing out now, and one number changes.',
    'I read the change. The unit tests run after the incident.',
  );

  await shop.branch('search', 'SHOP-108-spaces');
  await shop.commit('search', 'search-trimmed', 'SHOP-108 Ignore spaces around the words');
  await shop.runGates('SHOP-108');
  await shop.backToMain('search');
  await shop.listField('search', 'SHOP-94 Search by size', 'size', 0);

  await shop.claim('SHOP-103', 'search-agent');
  await shop.branch('search', 'SHOP-103-accents');
  await shop.commit('search', 'search-without-accents', 'SHOP-103 Ignore accents in searches');
  await shop.runGates('SHOP-103');

  // On a branch of the collection that is not checked out, the edit of the gate holds up this task alone.
  await shop.commitAll('packs', 'Bring the board up to date');
  for (const repo of ['packs', 'e2e']) await shop.branch(repo, 'SHOP-109-quicker');
  await shop.commit('e2e', 'journey-two-mugs', 'SHOP-109 Buy two mugs in one journey');
  await shop.commit('packs', 'fewer-journeys', 'SHOP-109 Run only the journeys that end in a receipt');
  await shop.runGates('SHOP-109');
  await shop.backToMain('packs', 'e2e');

  await shop.runGates('SHOP-101');
  await shop.accept('SHOP-101', 1);
  await shop.accept('SHOP-101', 2);

  await askQuestions(shop);
  await call(proposeFromHistory, shop.context(), {});
  await generateCosts(shop);
  await shop.mountAndLearn('SHOP-102', 'payments', 'charge-once', 'A retry sends the key of the first try.');
}
