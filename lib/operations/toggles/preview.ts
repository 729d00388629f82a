import * as z from 'zod';
import { effectsSchema, toggleEffects } from '@/lib/engine/gates/toggle-effects';
import { choicesFile, parseChoices } from '@/lib/engine/toggles/choices';
import { entryAt, revisionOf } from '@/lib/engine/toggles/entries';
import { Toggles } from '@/lib/engine/toggles/resolve';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { unifiedDiff } from '@/lib/system/diff';
import { readText } from '@/lib/system/files';
import { unique } from '@/lib/system/words';
import { editYaml } from '@/lib/system/yaml-edit';
import { parseYaml } from '@/lib/system/yaml-read';
import { allowedChange, changeInput } from './change';
import { openPlace, placeInput } from './place';
import { chosenSchema, describeChange, planChange } from './set';
import { withTaskLayer } from './task-layer';

export const oneEach = <T extends z.ZodType<{ id: string }>>(change: T): z.ZodArray<T> =>
  z
    .array(change)
    .min(1, 'choose a value first')
    .refine((changes) => unique(changes.map(({ id }) => id)).length === changes.length, 'name each toggle once');

export const previewChoices = defineOperation({
  name: 'toggles.preview',
  summary: "What setting or withdrawing values would do to the layer's file and to the gates",
  roles: MAY.work,
  action: 'change a toggle',
  runs: 'checkout',
  input: placeInput.extend({ changes: oneEach(changeInput) }),
  output: effectsSchema.extend({
    diff: z.string(),
    /** With `seen`, a later write does what was previewed or is refused. */
    changes: z.array(chosenSchema.omit({ revision: true }).extend({ seen: z.string() })),
  }),
  api: {
    route: 'POST /choices/preview',
    about: 'As `deck toggle set --dry-run`, for one or more changes. A `value` of null withdraws.',
    body: ['changes', 'at', 'team', 'task', 'repo'],
  },
  async run(context, { changes, ...input }) {
    const at = openPlace(context, await withTaskLayer(context, input, changes));
    const { knowledge, toggles, place } = at;
    const file = choicesFile(knowledge.workspace, place);
    const original = readText(file);
    const choicesIn = (text: string): ReturnType<typeof parseChoices> => parseChoices(parseYaml(file, text), []);
    const edited = changes.reduce(
      (text, change) => editYaml(file, text, planChange(choicesIn(text), place, allowedChange(context, at, change))),
      original ?? '',
    );
    const draft = parseYaml(file, edited);
    const now = new Toggles(knowledge, { ...toggles.toggleContext, draft });
    return {
      diff: unifiedDiff(file, original, edited),
      changes: changes.map(({ id }) => {
        const before = entryAt(choicesIn(original ?? ''), place, id);
        return { ...describeChange(at, now, id, before), seen: revisionOf(before) };
      }),
      ...toggleEffects(knowledge, toggles.toggleContext, place, draft),
    };
  },
});
