import type { OutputOf } from '@/lib/operations/operation';
import type { previewChoices } from '@/lib/operations/toggles/batch';
import type { toggleHistory } from '@/lib/operations/toggles/history';
import type { setToggle } from '@/lib/operations/toggles/set';
import { formatProblem } from '@/lib/system/problems';
import { listOf } from '@/lib/system/words';
import { columns, paint, section } from './format';
import { layerOf } from './toggles';

type Chosen = Omit<OutputOf<typeof setToggle>, 'revision'>;

const CHANGES = { starts: 'starts', stops: 'stops', blocked: 'is blocked', command: 'gets another command' };

const applying = ({ id, applies }: Chosen): string =>
  applies ? `${id} is ${applies.value}, from ${layerOf(applies)}.` : `${id} has no value.`;

const unservedLine = ({ id, after, unserved }: Chosen): string[] =>
  unserved ? [`No gate serves ${id}: ${after.value}. "deck toggle explain ${id}" shows the values that have one.`] : [];

export function renderChosen(chosen: Chosen): string[] {
  const { id, layer, file, before, after, applies, shadowed } = chosen;
  if (after.value === null) return [`Withdrew ${id} from ${layer}.`, `Now ${applying(chosen)}`];
  return [
    `Set ${id} to ${after.value} at ${layer}, in ${file}.`,
    ...(after.reason === null && before.reason !== null
      ? [`The earlier reason was dropped: "${before.reason}". Give one with --why.`]
      : []),
    ...(shadowed || applies?.value !== after.value ? [`Here and now, ${applying(chosen)}`] : []),
    ...unservedLine(chosen),
  ];
}

export function renderPreview({ diff, changes, gates, problems }: OutputOf<typeof previewChoices>): string[] {
  const effects = gates?.map(({ gate, change, repos, reason, only }) => {
    const where = [repos.length > 0 && `in ${listOf(repos)}`, only].filter(Boolean);
    return `  ${[gate, CHANGES[change], ...where].join(' ')}${reason ? `: ${reason}` : ''}`;
  }) ?? ['  Unknown.'];
  return [
    diff.trimEnd() || 'The file would not change.',
    ...section('Gates', [
      ...(effects.length > 0 ? effects : ['  None would start or stop applying.']),
      ...problems.map((problem) => `  ${formatProblem(problem)}`),
    ]),
    '',
    ...changes.flatMap((change) => [`Afterwards, ${applying(change)}`, ...unservedLine(change)]),
    'Nothing was written.',
  ];
}

export function renderHistory({ changes, next }: OutputOf<typeof toggleHistory>): string[] {
  if (changes.length === 0) return ['No change is recorded. Edits by hand are not.'];
  const rows = changes.map(({ change, when, who, id, layer, before, after, why }) => [
    String(change),
    `${when.slice(0, 19)}Z`,
    who,
    id,
    layer,
    `${before.value ?? '(nothing)'} → ${after.value ?? '(nothing)'}`,
    paint('dim', why?.replaceAll('\n', ' ') ?? 'no reason'),
  ]);
  return [...columns(rows), ...(next === null ? [] : [`For older ones, add --before ${next}.`])];
}
