import { columns, paint, section } from '@/lib/cli/format';
import { ASK } from '@/lib/engine/toggles/catalog';
import { isChosen, type Setting } from '@/lib/engine/toggles/resolve';
import type { OutputOf } from '@/lib/operations/operation';
import type { explainToggle } from '@/lib/operations/toggles/explain';
import type { listToggles } from '@/lib/operations/toggles/list';
import type { setToggle } from '@/lib/operations/toggles/set';
import { formatSource } from '@/lib/system/errors';
import { formatProblem } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';

export const layerOf = ({ source, team }: Pick<Setting, 'source' | 'team'>): string =>
  team ? `${source} (team)` : source;

export function renderToggles({ toggles, groups, profile, repo, scope }: OutputOf<typeof listToggles>): string[] {
  const lines = columns(
    toggles.map((toggle) => [
      toggle.value === ASK ? paint('yellow', '?') : ' ',
      toggle.id,
      toggle.value ?? '',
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
      ['origin', toggle.origin],
      ['risk', toggle.risk],
      ['stages', toggle.stages.join(', ') || 'none'],
    ]),
    ...section('Problem', toggle.problem ? [`  ${formatProblem(toggle.problem)}`] : []),
    ...section('Asked only when', dependencies),
    ...section('Why this toggle exists', [`  ${toggle.rationale ?? 'Its pack does not say.'}`]),
    ...section('Why this value was chosen', [`  ${setting?.reason ?? unexplained}`]),
    ...section(
      'What each value means',
      columns(
        toggle.impact.map(({ value, text }) => [value, text]),
        '  ',
      ),
    ),
    ...section('Layers, strongest first', columns(stack)),
  ];
}

export function renderChosen({ id, layer, file, before, after, applies }: OutputOf<typeof setToggle>): string[] {
  const now = applies ? `${id} is ${applies.value}, from ${layerOf(applies)}.` : `${id} has no value.`;
  if (after.value === null) return [`Withdrew ${id} from ${layer}.`, `Now ${now}`];
  const isShadowed = applies?.at?.file !== file || applies.value !== after.value;
  return [
    `Set ${id} to ${after.value} at ${layer}, in ${file}.`,
    ...(after.reason === null && before.reason !== null
      ? [`The earlier reason was dropped: "${before.reason}". Give one with --why.`]
      : []),
    ...(isShadowed ? [`Here and now, ${now}`] : []),
  ];
}
