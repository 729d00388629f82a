import type { Reading, Wording } from './wordings';

const channel = ({ subject }: Reading): string => `the channel “${subject}”`;
const fate = ({ get }: Reading): string => (['', 'delivered'].includes(get('state')) ? '' : '; it was not delivered');

export const NOTIFICATION_WORDINGS: Record<string, Wording> = {
  'notifications.add': {
    verb: ['add', 'added'],
    object: (act) => `${channel(act)}, for ${act.get('kind') === 'slack' ? 'Slack' : 'a webhook'}`,
  },
  'notifications.change': {
    verb: ['set', 'set'],
    object(act) {
      const { get } = act;
      const changes = [
        get('paused') && 'pause',
        get('resumed') && 'resume',
        get('topics') && `tell of ${get('topics')}`,
      ];
      return `${channel(act)} to ${changes.filter(Boolean).join(', and to ')}`;
    },
  },
  'notifications.remove': { verb: ['remove', 'removed'], object: channel },
  'notifications.test': { verb: ['test', 'tested'], object: (act) => channel(act) + fate(act) },
  'notifications.retry': { verb: ['retry', 'retried'], object: (act) => `the delivery ${act.subject}${fate(act)}` },
};
