import type { State } from '@/lib/engine/consultations/consultation';
import { Consultations } from '@/lib/operations/shared/consultations';
import type { Found, ShortcutSource } from './source';

const ENDINGS: Partial<Record<State, string>> = {
  vetoed: 'The decision was vetoed.',
  answered: 'A person has answered it since.',
};

export const delegated: ShortcutSource = {
  kind: 'delegated',
  label: 'Delegated decision',
  find({ db, knowledge, problems }) {
    const store = new Consultations(db, knowledge);
    problems.push(...store.problems);
    return store.all().flatMap(({ id, task, question, answer, state, history }): Found[] => {
      const delegation = history.findLast(({ kind }) => kind === 'delegate');
      if (!delegation) return [];
      const note = ENDINGS[state] ?? null;
      const text = `“${question}” was left to the agent${state === 'decided' ? `, which decided: ${answer}` : '.'}`;
      const { by: owner, at, text: reason } = delegation;
      return [
        { text, reason, owner, at, task, note, state: note ? 'ended' : 'stands', about: { kind: 'question', id } },
      ];
    });
  },
};
