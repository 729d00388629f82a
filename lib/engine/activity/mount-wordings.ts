import type { About } from './act';
import type { Reading, Wording } from './wordings';

const about = ({ task }: Reading): About | null => (task ? { kind: 'task', id: task } : null);

export const MOUNT_WORDINGS: Record<string, Wording> = {
  'mounts.mount': { verb: ['mount', 'mounted'], object: ({ subject }) => `the packs for ${subject}`, about },
  'mounts.save': {
    verb: ['save', 'saved'],
    object: ({ subject, get }) => `the edits of ${subject}${get('packs') ? ` into ${get('packs')}` : ''}`,
    about,
  },
  'mounts.unmount': {
    verb: ['unmount', 'unmounted'],
    object: ({ subject, get }) => `${subject}${get('left') ? '; what is not saved stayed' : ''}`,
    about,
  },
};
