import type { About } from './act';
import type { Reading, Wording } from './wordings';

const question = ({ get }: Reading): About | null => (get('id') ? { kind: 'question', id: get('id') } : null);
const ofTask = ({ task }: Reading): About | null => (task ? { kind: 'bundle', id: task } : null);
const quoted = ({ get, subject }: Reading): string => `“${get('question') || get('id') || subject}”`;
const onQuestion = (verb: Wording['verb'], object: Wording['object']): Wording => ({ verb, object, about: question });
const withText = (act: Reading): string =>
  `${quoted(act)}${act.get('text') ? `: ${act.get('text').slice(0, 200)}` : ''}`;

const VERDICTS: Record<string, string> = { approve: 'an approval', change: 'a request for a change', stop: 'a stop' };

export const ASK_WORDINGS: Record<string, Wording> = {
  'ask.new': onQuestion(['ask', 'asked'], ({ subject }) => `“${subject}”`),
  'ask.fact': onQuestion(['record', 'recorded'], ({ subject }) => `the fact “${subject}”`),
  'ask.constrain': onQuestion(['propose', 'proposed'], ({ subject }) => `the constraint “${subject}”`),
  'ask.resolve': onQuestion(['answer', 'answered'], withText),
  'ask.delegate': onQuestion(['leave', 'left'], (act) => `${quoted(act)} to the agent`),
  'ask.decide': onQuestion(['decide', 'decided'], withText),
  'ask.veto': onQuestion(['veto', 'vetoed'], (act) => `the decision on ${withText(act)}`),
  'ask.classify': onQuestion(['classify', 'classified'], (act) => `${quoted(act)} as ${act.get('weight')}`),
  'ask.defer': onQuestion(['defer', 'deferred'], (act) => `${quoted(act)} to ${act.task ?? 'the board'}`),
  'ask.publish': onQuestion(['publish', 'published'], (act) => `${quoted(act)} in ${act.get('pack') || 'a pack'}`),
  'ask.fold': onQuestion(
    ['fold', 'folded'],
    (act) => `${quoted(act)} into ${act.get('pack') || 'a pack'}${act.get('kind') ? ` as a ${act.get('kind')}` : ''}`,
  ),
  'ask.round': {
    verb: ['file', 'filed'],
    object: ({ subject, task }) => `a round on “${subject}” for ${task}`,
    about: (act) => (act.get('round') ? { kind: 'question', id: act.get('round') } : ofTask(act)),
  },
  'ask.judge': {
    verb: ['record', 'recorded'],
    object: ({ get, task }) => `${VERDICTS[get('verdict')]} for the ${get('stage') || 'stage'} of ${task}`,
    about: ofTask,
  },
  'ask.route': {
    verb: ['name', 'named'],
    object: ({ get, task }) => `${get('route')} as ${get('suggest') ? 'a better' : 'the'} route for ${task}`,
    about: ofTask,
  },
};
