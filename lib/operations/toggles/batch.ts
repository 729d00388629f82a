import * as z from 'zod';
import { effectsSchema, toggleEffects } from '@/lib/engine/gates/toggle-effects';
import { choicesFile, parseChoices } from '@/lib/engine/toggles/choices';
import { entryAt, revisionOf } from '@/lib/engine/toggles/entries';
import { Toggles } from '@/lib/engine/toggles/resolve';
import { call } from '@/lib/operations/call';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError, isDeckError } from '@/lib/system/errors';
import { unifiedDiff } from '@/lib/system/file-plan';
import { readText } from '@/lib/system/files';
import { listOf, unique } from '@/lib/system/words';
import { editYaml } from '@/lib/system/yaml-edit';
import { parseYaml } from '@/lib/system/yaml-read';
import { allowedChange, changeInput, layerInput, openLayer, valueInput } from './change';
import { choiceResultSchema, describeChange, planChange, setToggle } from './set';
import { withTaskLayer } from './task-layer';

const changeList = <T extends z.ZodType<{ id: string }>>(change: T): z.ZodArray<T> =>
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
  input: layerInput.extend({ changes: changeList(changeInput) }),
  output: effectsSchema.extend({
    diff: z.string(),
    /** With `seen`, a later write does what was previewed or is refused. */
    changes: z.array(choiceResultSchema.omit({ revision: true }).extend({ seen: z.string() })),
  }),
  api: {
    route: 'POST /choices/preview',
    about: 'As `deck toggle set --dry-run`, for one or more changes. A `value` of null withdraws.',
    body: ['changes', 'at', 'team', 'task', 'repo'],
  },
  async run(context, { changes, ...input }) {
    const at = openLayer(context, await withTaskLayer(context, input, changes));
    const { knowledge, toggles, fileLayer } = at;
    const file = choicesFile(knowledge.workspace, fileLayer);
    const original = readText(file);
    const choicesIn = (text: string): ReturnType<typeof parseChoices> => parseChoices(parseYaml(file, text), []);
    const edited = changes.reduce(
      (text, change) =>
        editYaml(file, text, planChange(choicesIn(text), fileLayer, allowedChange(context, at, change))),
      original ?? '',
    );
    const draft = parseYaml(file, edited);
    const now = new Toggles(knowledge, { ...toggles.toggleContext, draft });
    return {
      diff: unifiedDiff(file, original, edited),
      changes: changes.map(({ id }) => {
        const before = entryAt(choicesIn(original ?? ''), fileLayer, id);
        return { ...describeChange(at, now, id, before), seen: revisionOf(before) };
      }),
      ...toggleEffects(knowledge, toggles.toggleContext, fileLayer, draft),
    };
  },
});

export const answerToggles = defineOperation({
  name: 'toggles.answer',
  summary: 'Answer several pending questions at one layer',
  roles: ['member', 'lead', 'admin'],
  action: "answer a toggle's question",
  runs: 'checkout',
  input: layerInput.extend({ answers: changeList(changeInput.extend({ value: valueInput })) }),
  output: z.object({ answers: z.array(choiceResultSchema) }),
  api: {
    route: 'POST /choices/pending',
    about: 'Each answer as `deck toggle set`. All are checked before one is written.',
    body: ['answers', 'at', 'team', 'task'],
  },
  async run(context, { answers, ...given }) {
    const input = await withTaskLayer(context, given, answers);
    // All are tried first, so that one bad answer leaves the file alone. Each is then audited as a choice of its own.
    const at = openLayer(context, input);
    for (const answer of answers)
      planChange(at.toggles.choices(at.fileLayer), at.fileLayer, allowedChange(context, at, answer));
    const saved: z.output<typeof choiceResultSchema>[] = [];
    try {
      for (const answer of answers) saved.push(await call(setToggle, context, { ...input, ...answer }));
    } catch (error) {
      if (!isDeckError(error) || saved.length === 0) throw error;
      const message = `Only ${listOf(saved.map(({ id }) => id))} could be saved. ${error.message}`;
      throw new DeckError(error.code, message, error.next, error.source);
    }
    return { answers: saved };
  },
});
