import type { impactOfDiff } from '@/lib/operations/graph/changed';
import type { Reach } from '@/lib/operations/graph/impact';
import type { OutputOf } from '@/lib/operations/operation';
import { formatSource } from '@/lib/system/errors';
import { listOf, plural } from '@/lib/system/words';
import { columns, listSection, paint, plain } from './format';

export function renderDiff(diff: OutputOf<typeof impactOfDiff>): string[] {
  const { base, changed, unowned, alone, not_compared, why } = diff;
  const reach = why ? renderWhy(listOf(changed), why) : renderImpact(changed, diff);
  return [
    ...(changed.length > 0 ? reach : [`Nothing differs from ${base}.`]),
    ...(unowned.length > 0
      ? [
          '',
          `No unit owns ${plain(listOf(unowned, 3))}, so every unit of that checkout is changed unless its gates' inputs leave that out.`,
        ]
      : []),
    ...(alone.length > 0 ? ['', `By the gates' inputs, the change goes no further than ${listOf(alone)}.`] : []),
    ...(not_compared.length > 0 ? ['', paint('dim', `Not compared: ${listOf(not_compared)}.`)] : []),
  ];
}

export function renderImpact(changed: readonly string[], answer: Reach): string[] {
  const rows = answer.order.map((name, index) => {
    const notes = [
      changed.includes(name) && 'the change',
      answer.downstream.includes(name) && 'downstream',
      answer.outside_scope.includes(name) && `outside the scope ${answer.scope}`,
    ];
    return [`${index + 1}.`, name, paint('dim', notes.filter(Boolean).join(', '))];
  });
  const reach = plural(answer.impacted.length, 'other repository', 'other repositories');
  return [
    `A change to ${paint('bold', listOf(changed))} reaches ${reach}.`,
    ...columns(rows, '  '),
    ...listSection('Coupled: check these too, in no order', answer.coupled),
    ...listSection('Build targets', answer.build_targets),
  ];
}

export function renderWhy(repo: string, why: NonNullable<Reach['why']>): string[] {
  if (!why.reached) return [`A change to ${repo} does not reach ${why.repo}: no chain of edges leads there.`];
  if (why.edges.length === 0) return [`${why.repo} is the change itself.`];
  return [
    `A change to ${repo} reaches ${why.repo} through ${plural(why.edges.length, 'edge')}:`,
    ...columns(
      why.edges.map((edge) => [`${edge.from} → ${edge.to}`, paint('dim', formatSource(edge))]),
      '  ',
    ),
  ];
}
