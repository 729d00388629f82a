import { quote } from 'shlex';
import type { OutputOf } from '@/lib/operations/operation';
import type { applyProposal } from '@/lib/operations/proposals/apply';
import type { listProposals, showProposal } from '@/lib/operations/proposals/show';
import { plural } from '@/lib/system/words';
import { columns, listSection, paint, plain, plainLines, section, tableSection } from './format';

export function renderProposals({ proposals }: OutputOf<typeof listProposals>): string[] {
  if (proposals.length === 0)
    return ['There is no draft. "deck propose impacts --from-history" makes one without a model.'];
  return columns(
    proposals.map(({ name, title, items, by }) =>
      [name, title, plural(items, 'item'), `by ${by ?? 'a model'}`].map(plain),
    ),
  );
}

export function renderProposal({
  name,
  title,
  file,
  items,
  notes,
  yaml,
  packs,
  usd,
}: OutputOf<typeof showProposal>): string[] {
  const sure = items.filter(({ kind }) => kind !== 'unsure');
  const apply = `deck propose apply ${quote(name)}${packs[0] ? ` --into ${quote(packs[0])}` : ''}`;
  return [
    paint('bold', plain(title)),
    ...(yaml ? ['', ...plainLines(yaml)] : []),
    ...sure.flatMap(({ id, title, confidence, text, evidence, declared }) => [
      '',
      `${id}  ${plain(title)}  ${paint('dim', declared ? 'declared already' : (confidence ?? ''))}`,
      ...[text, evidence].filter(Boolean).flatMap((each) => plainLines(each, '    ')),
    ]),
    ...(sure.length === 0 && !yaml ? ['It proposes nothing.'] : []),
    ...section(
      'Unsure',
      items.filter(({ kind }) => kind === 'unsure').map(({ id, title }) => `  ${id}  ${plain(title)}`),
    ),
    ...listSection('Notes', notes.map(plain)),
    '',
    `The draft is ${file}${usd === null ? '' : `, for about $${usd.toFixed(2)}`}. Nothing else was changed.`,
    ...(yaml
      ? ['To use it, copy the entry into config/toggles.yaml of a pack.']
      : sure.length > 0
        ? [`Preview it with "${apply}".`]
        : []),
  ];
}

export function renderApplied({
  written,
  applied,
  skipped,
  diff,
  questions,
}: OutputOf<typeof applyProposal>): string[] {
  return [
    `${written ? 'Applied' : 'Would apply'} ${plural(applied.length, 'item')}.`,
    ...(diff ? ['', ...plainLines(diff)] : []),
    ...section(
      'Consultations',
      questions.map(({ id, question }) => `  ${id ? `${id}  ` : ''}${plain(question)}`),
    ),
    ...tableSection(
      'Skipped',
      skipped.map(({ id, why }) => [id, plain(why)]),
    ),
    ...(written || applied.length === 0 ? [] : ['', 'Nothing was written. Add --yes to apply it.']),
  ];
}
