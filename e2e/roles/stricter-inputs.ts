/** Inputs that need more than their operation does: [operation, input, power]. Each fails later for another reason. */
export const STRICTER_INPUTS = [
  ['ask.fold', { id: 'none', as: 'gate', into: 'none', command: 'true' }, 'admin'],
  ['ask.judge', { task: 'T-2', verdict: 'approve' }, 'lead'],
  ['ask.route', { task: 'T-2', route: 'off-road' }, 'lead'],
  ['board.claim', { id: 'none', force: true }, 'lead'],
  ['board.done', { id: 'none', force: true }, 'lead'],
  ['board.done', { id: 'T-2', accept: ['none'] }, 'judge'],
  ['board.release', { id: 'none', force: true }, 'lead'],
  ['board.release', { id: 'none', who: 'Somebody else' }, 'lead'],
  ['people.logins', { person: 'Bystander' }, 'admin'],
  ['toggles.set', { id: 'none', value: 'x', team: true }, 'lead'],
  ['toggles.set', { id: 'none', value: 'x', at: 'workspace' }, 'lead'],
  ['toggles.unset', { id: 'none', team: true }, 'lead'],
  ['token.create', { name: 'more', for: 'Bystander' }, 'admin'],
  ['token.create', { name: 'more', role: 'ci' }, 'admin'],
  ['token.create', { name: 'more', role: 'lead' }, 'lead'],
  // A token that only reads changes nothing, not even its owner's account.
  ['token.create', { name: 'more' }, 'judge'],
];
