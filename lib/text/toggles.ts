import { ASK } from '@/lib/engine/packs/toggles';
import { NOT_ENFORCED, WHY_NOT_ENFORCED } from '@/lib/engine/toggles/not-enforced';
import { isChosen, type Setting } from '@/lib/engine/toggles/resolve';
import type { OutputOf } from '@/lib/operations/operation';
import type { previewChoices } from '@/lib/operations/toggles/batch';
import type { explainToggle } from '@/lib/operations/toggles/explain';
import type { toggleHistory } from '@/lib/operations/toggles/history';
import type { checkToggles, listProfiles, listToggles } from '@/lib/operations/toggles/list';
import type { setToggle } from '@/lib/operations/toggles/set';
import { formatSource } from '@/lib/system/errors';
import { formatProblem } from '@/lib/system/problems';
import { listOf, plural, unique } from '@/lib/system/words';
import { columns, paint, section, tableSection } from './format';

export const layerOf = ({ source, team }: Pick<Setting, 'source' | 'team'>): string =>
  team ? `${source} (team)` : source;

export function renderToggles({ toggles, groups, profile, repo, scope }: OutputOf<typeof listToggles>): string[] {
  const lines = columns(
    toggles.map((toggle) => [
      toggle.value === ASK ? paint('yellow', '?') : ' ',
      toggle.id,
      toggle.value ?? '',
      toggle.enforced === false ? NOT_ENFORCED : '',
      paint('dim', `${layerOf(toggle)}${toggle.reason ? `: ${toggle.reason}` : ''}`),
    ]),
  );
  const titles = new Map<string | null, string>(groups.map(({ id, title }) => [id, title]));
  return [
    [`Profile ${profile}`, scope && `scope ${scope}`, repo && `repository ${repo}`].filter(Boolean).join(', '),
    ...unique([...titles.keys(), ...toggles.map(({ group }) => group)]).flatMap((group) =>
      section(
        titles.get(group) ?? group ?? 'Other',
        lines.filter((_, index) => toggles[index]?.group === group),
      ),
    ),
  ];
}

export function renderExplanation(toggle: OutputOf<typeof explainToggle>): string[] {
  const { setting, layers } = toggle;
  const winner = layers.flatMap(({ settings }) => settings)[0];
  const stack = layers.flatMap(({ layer, settings }) =>
    settings.length === 0
      ? [[' ', layer, paint('dim', '–'), '']]
      : settings.map((each) => [
          each === winner ? '→' : ' ',
          layerOf(each),
          each.value,
          paint('dim', each.at ? formatSource(each.at) : ''),
        ]),
  );
  const unexplained = setting && isChosen(setting) ? 'No reason was recorded.' : 'Nobody chose it.';
  const dependencies = toggle.depends_on.map(
    ({ id, wanted, value, met }) =>
      `  ${id} is ${wanted.join(' or ')}: ${met ? 'met' : `not met (it is ${value ?? 'unknown'})`}`,
  );
  return [
    `${paint('bold', toggle.id)}: ${toggle.title}`,
    ...(toggle.summary ? [toggle.summary] : []),
    '',
    ...columns([
      ['value', setting ? `${setting.value}, from ${layerOf(setting)}` : 'none'],
      [
        'effect',
        toggle.enforced === null ? 'unknown' : toggle.enforced ? 'enforced' : `${NOT_ENFORCED}: ${WHY_NOT_ENFORCED}`,
      ],
      ['origin', toggle.origin],
      ['risk', toggle.risk],
      ['stages', toggle.stages.join(', ') || 'none'],
    ]),
    ...section('Problem', toggle.problem ? [`  ${formatProblem(toggle.problem)}`] : []),
    ...section('Asked only when', dependencies),
    ...section('Why this toggle exists', [`  ${toggle.rationale ?? 'Its pack does not say.'}`]),
    ...section('Why this value was chosen', [`  ${setting?.reason ?? unexplained}`]),
    ...tableSection(
      'What each value means',
      toggle.impact.map(({ value, text }) => [value, text]),
    ),
    ...section('Gates that depend on it', dependentLines(toggle)),
    ...section('Layers, strongest first', columns(stack)),
  ];
}

function dependentLines({ gates, gates_problem, unserved }: OutputOf<typeof explainToggle>): string[] {
  if (gates_problem) return [`  Unknown. ${formatProblem(gates_problem)}`];
  const rows = [
    ...(gates ?? []).map(({ id, values, command }) => [
      values?.join(', ') ?? 'any value',
      id,
      paint('dim', command.replaceAll('\n', '; ')),
    ]),
    ...unserved.map((value) => [value, paint('yellow', 'no gate serves this value')]),
  ];
  return columns(rows, '  ');
}

export function renderProfiles({ active, setting, profiles }: OutputOf<typeof listProfiles>): string[] {
  return [
    ...columns(profiles.map(({ name, title, summary }) => [name === active ? '→' : ' ', name, summary ?? title])),
    '',
    `${active} is active${setting ? `, from ${layerOf(setting)}` : ''}.`,
  ];
}

export function renderValidation({ ok, errors, warnings }: OutputOf<typeof checkToggles>): string[] {
  return [
    ...errors.map((problem) => `${paint('red', 'error:')} ${formatProblem(problem)}`),
    ...warnings.map((problem) => `${paint('yellow', 'warning:')} ${formatProblem(problem)}`),
    `The toggles are ${ok ? 'valid' : 'not valid'}: ${plural(errors.length, 'error')}, ${plural(warnings.length, 'warning')}.`,
  ];
}

type Chosen = Omit<OutputOf<typeof setToggle>, 'revision'>;

const CHANGES = { starts: 'starts', stops: 'stops', blocked: 'is blocked', command: 'gets another command' };

const describeValue = ({ id, applies }: Chosen): string =>
  applies ? `${id} is ${applies.value}, from ${layerOf(applies)}.` : `${id} has no value.`;

function effectLine({ id, after, unserved, enforced }: Chosen): string[] {
  if (enforced === false && after.value !== null) return [`${id} is ${NOT_ENFORCED}: ${WHY_NOT_ENFORCED}.`];
  return unserved
    ? [`No gate serves ${id}: ${after.value}. "deck toggle explain ${id}" shows the values that have one.`]
    : [];
}

export function renderChosen(chosen: Chosen): string[] {
  const { id, layer, file, before, after, applies, shadowed } = chosen;
  if (after.value === null) return [`Withdrew ${id} from ${layer}.`, `Now ${describeValue(chosen)}`];
  return [
    `Set ${id} to ${after.value} at ${layer}, in ${file}.`,
    ...(after.reason === null && before.reason !== null
      ? [`The earlier reason was dropped: "${before.reason}". Give one with --why.`]
      : []),
    ...(shadowed || applies?.value !== after.value ? [`Here and now, ${describeValue(chosen)}`] : []),
    ...effectLine(chosen),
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
    ...changes.flatMap((change) => [`Afterwards, ${describeValue(change)}`, ...effectLine(change)]),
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
