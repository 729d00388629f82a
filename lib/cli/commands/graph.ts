import type { Command } from 'commander';
import { collectNames, columns, example, paint, plain, section } from '@/lib/cli/format';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import type { impactOfDiff } from '@/lib/operations/graph/changed';
import { impact, type Reach } from '@/lib/operations/graph/impact';
import { order } from '@/lib/operations/graph/order';
import type { OutputOf } from '@/lib/operations/operation';
import { formatSource } from '@/lib/system/errors';
import { listOf, plural } from '@/lib/system/words';

export function register(program: Command, terminal: Terminal): void {
  program
    .command('impact [repo]')
    .description('show what a change to a repository reaches, in order')
    .option('--changed <base>', 'start from the units that differ from a git revision')
    .option('--why <repo>', 'show the edges by which the change reaches that repository')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck impact schema --why storefront', 'deck impact --changed origin/main'))
    .action(
      async (repo: string | undefined, flags: JsonFlag & { why?: string; changed?: string }, command: Command) => {
        if (repo === undefined && flags.changed !== undefined) {
          const { impactOfDiff } = await import('@/lib/operations/graph/changed');
          const diff = await terminal.call(impactOfDiff, { base: flags.changed, why: flags.why });
          terminal.report(flags, diff, renderDiff);
          return terminal.warn(diff.problems);
        }
        if (repo === undefined || flags.changed !== undefined)
          return command.error('error: name a repository, or give --changed BASE in its place');
        const answer = await terminal.call(impact, { repo, why: flags.why });
        terminal.report(flags, answer, ({ why }) => (why ? renderWhy(repo, why) : renderImpact([repo], answer)));
        terminal.warn(answer.problems);
      },
    );

  program
    .command('order')
    .description('put repositories in the order in which to change them')
    .argument('<repos...>', 'the repositories to order', collectNames)
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck order storefront schema orders'))
    .action(async (repos: string[], flags: JsonFlag) => {
      terminal.report(flags, await terminal.call(order, { repos }), (answer) => answer.order);
    });
}

function renderDiff(diff: OutputOf<typeof impactOfDiff>): string[] {
  const { base, changed, unowned, not_compared, why } = diff;
  const reach = why ? renderWhy(listOf(changed), why) : renderImpact(changed, diff);
  return [
    ...(changed.length > 0 ? reach : [`Nothing differs from ${base}.`]),
    ...(unowned.length > 0
      ? ['', `No unit owns ${plain(listOf(unowned, 3))}, so every unit of that checkout is changed.`]
      : []),
    ...(not_compared.length > 0 ? ['', paint('dim', `Not compared: ${listOf(not_compared)}.`)] : []),
  ];
}

function renderImpact(changed: readonly string[], answer: Reach): string[] {
  const rows = answer.order.map((name, index) => {
    const notes = [
      changed.includes(name) && 'the change',
      answer.downstream.includes(name) && 'downstream',
      answer.outside_scope.includes(name) && `outside the scope ${answer.scope}`,
    ];
    return [`${index + 1}.`, name, paint('dim', notes.filter(Boolean).join(', '))];
  });
  const reach = plural(answer.impacted.length, 'other repository', 'other repositories');
  const indented = (names: string[]): string[] => names.map((name) => `  ${name}`);
  return [
    `A change to ${paint('bold', listOf(changed))} reaches ${reach}.`,
    ...columns(rows, '  '),
    ...section('Coupled: check these too, in no order', indented(answer.coupled)),
    ...section('Build targets', indented(answer.build_targets)),
  ];
}

function renderWhy(repo: string, why: NonNullable<Reach['why']>): string[] {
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
