import type { Reading, Wording } from './wordings';

/** The person as the operation found them, else as they were asked for. */
const person = (act: Reading): string => act.get('name') || act.subject;
const part = (act: Reading, lead: string, key: string): string => (act.get(key) ? `${lead} ${act.get(key)}` : '');
const sharedBundle: Wording['about'] = ({ task }) => (task ? { kind: 'bundle', id: task } : null);

function changesTo(act: Reading): string {
  const changes = [part(act, 'role', 'role'), part(act, 'email', 'email')].filter(Boolean);
  return changes.length > 0 ? `: ${changes.join(', ')}` : '';
}

export const ACCESS_WORDINGS: Record<string, Wording> = {
  'token.create': {
    verb: ['create', 'created'],
    object: (act) => `the token “${act.subject}”${part(act, ' with the role', 'role')}${part(act, ' for', 'for')}`,
  },
  'token.revoke': { verb: ['revoke', 'revoked'], object: (act) => `the token “${person(act)}”` },
  'login.approve': {
    verb: ['approve', 'approved'],
    object: (act) => `the ${act.get('kind')} login of a terminal on ${act.subject}`,
  },
  'login.end': { verb: ['revoke', 'revoked'], object: (act) => `the token “${act.subject}”, by logging out` },
  'account.sign_in_link': { verb: ['make', 'made'], object: () => 'a sign-in link' },
  'account.join': { verb: ['join', 'joined'], object: () => 'the team' },
  'account.password': { verb: ['set', 'set'], object: () => 'a new password' },
  'people.add': { verb: ['invite', 'invited'], object: (act) => `${person(act)}${part(act, ' as', 'role')}` },
  'people.link': { verb: ['make', 'made'], object: (act) => `a link with which ${person(act)} chooses a password` },
  'people.update': { verb: ['change', 'changed'], object: (act) => `the account of ${person(act)}${changesTo(act)}` },
  'people.logins': {
    verb: ['set', 'set'],
    object: (act) => `the tracker logins of ${person(act)}${part(act, ' to', 'now')}`,
  },
  'people.remove': { verb: ['remove', 'removed'], object: (act) => `${person(act)} from the team` },
  'share.create': {
    verb: ['share', 'shared'],
    object: (act) => `the bundle of ${act.subject} by a link${part(act, ' for', 'note')}`,
    about: sharedBundle,
  },
  'share.revoke': {
    verb: ['revoke', 'revoked'],
    object: (act) => (act.task ? `a link to the bundle of ${act.task}` : `the link ${act.subject}`),
    about: sharedBundle,
  },
};
