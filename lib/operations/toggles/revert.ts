import * as z from 'zod';
import { revisionOf } from '@/lib/engine/toggles/entries';
import { call } from '@/lib/operations/call';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { pastChangeOf } from './history';
import { chosenSchema, setToggle, unsetToggle } from './set';

export const revertToggle = defineOperation({
  name: 'toggles.revert',
  summary: 'Put back the value and reason that a change replaced, unless the entry has changed again',
  roles: MAY.work,
  action: "revert a toggle's change",
  runs: 'checkout',
  input: z.object({ id: z.string(), change: z.number().int() }),
  output: chosenSchema,
  api: { route: 'POST /toggles/{id}/revert', about: 'As `deck toggle revert`.', body: ['change'] },
  async run(context, { id, change }) {
    const { choiceChanges } = await import('@/db/queries/choices');
    const [row] = choiceChanges(await context.records(), { id, change }, 1);
    if (!row)
      throw new DeckError('not_found', `${id} has no change ${change}.`, `"deck toggle history ${id}" lists them.`);
    const { at, team, task, before, after } = pastChangeOf(row);
    const entry = { id, at, team, task: task ?? undefined, repo: null, seen: revisionOf(after) };
    if (before.value === null) return call(unsetToggle, context, { ...entry, why: `Reverts change ${change}.` });
    return call(setToggle, context, { ...entry, value: before.value, why: before.reason ?? undefined });
  },
});
