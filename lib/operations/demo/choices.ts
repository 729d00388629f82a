import { call } from '@/lib/operations/call';
import { setToggle } from '@/lib/operations/toggles/set';
import type { Shop } from './shop';

/** In order. One is changed later, one has no reason, and `doc_sync` is left pending. None starts or stops a gate. */
const CHOICES = [
  { id: 'push_policy', value: 'draft', why: 'Nobody should be asked to review before the gates have run.' },
  { id: 'deploy_mode', value: 'fast', why: 'The shop has no packages, so a copy is the whole release.' },
  { id: 'unit_tests', value: 'required', at: 'scope:checkout', why: 'A fault between cart and payment loses orders.' },
  { id: 'changelog', value: 'bump', at: 'repo:catalog' },
  { id: 'push_policy', value: 'review', why: 'The gates now run before every push, so drafts only added a wait.' },
];

/** Decides through the operation, so that the toggles have a history. */
export async function makeChoices(shop: Shop): Promise<void> {
  for (const choice of CHOICES) await call(setToggle, shop.context(), { ...choice, team: true });
  await shop.commitAll('packs', "Record the team's choices");
}
