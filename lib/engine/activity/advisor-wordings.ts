import type { About } from './act';
import type { Reading, Wording } from './wordings';

const run = ({ get }: Reading): About | null => (get('id') ? { kind: 'advice', id: get('id') } : null);
const draft = ({ get }: Reading): About | null => (get('name') ? { kind: 'proposal', id: get('name') } : null);
const ASKED: Record<string, string> = { ask: 'a second opinion', compare: 'answers to compare', council: 'a council' };
const DRAFTED: Record<string, string> = { impacts: 'edges', toggle: 'a toggle', pack: 'a pack', lessons: 'lessons' };
const asking: Wording = {
  verb: ['ask', 'asked'],
  object: ({ get, subject }) => `${get('executors')} for ${ASKED[subject]}`,
  about: run,
};

export const ADVISOR_WORDINGS: Record<string, Wording> = {
  'advisors.consult': asking,
  'advisors.request': asking,
  'advisors.moderate': { verb: ['rule', 'ruled'], object: () => 'on a round of a council', about: run },
  'advisors.cancel': { verb: ['cancel', 'cancelled'], object: () => 'an advisor run', about: run },
  'advisors.delegate': {
    verb: ['delegate', 'delegated'],
    object: ({ subject }) => `an edit to ${subject}`,
    about: run,
  },
  'proposals.draft': {
    verb: ['ask', 'asked'],
    object: ({ get, subject }) => `${get('by') || 'a model'} to draft ${DRAFTED[subject]}`,
    about: draft,
  },
  'proposals.from_history': {
    verb: ['look', 'looked'],
    object: () => 'for edges in the history of commits',
    about: draft,
  },
  'proposals.apply': {
    verb: ['apply', 'applied'],
    object: ({ get, subject }) => `${get('applied') || 'nothing'} of the proposal ${subject}`,
    about: ({ subject }) => ({ kind: 'proposal', id: subject }),
  },
};
