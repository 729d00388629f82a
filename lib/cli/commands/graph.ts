import type { Command } from 'commander';
import { collectNames, columns, example, paint, section } from '@/lib/cli/format';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import { impact } from '@/lib/operations/graph/impact';
import { order } from '@/lib/operations/graph/order';
import type { OutputOf } from '@/lib/operations/operation';
import { formatSource } from '@/lib/system/errors';
import { plural } from '@/lib/system/words';

type Impact = OutputOf<typeof impact>;

export function register(program: Command, terminal: Terminal): void {
  program
    .command('impact <repo>')
    .description('show what a change to a repository reaches, in order')
    .option('--why <repo>', 'show the edges by which the change reaches that repository')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck impact schema --why storefront'))
    .action(async (repo: string, flags: JsonFlag & { why?: string }) => {
      const answer = await terminal.call(impact, { repo, why: flags.why });
      terminal.report(flags, answer, ({ why }) => (why ? renderWhy(repo, why) : renderImpact(answer)));
      terminal.warn(answer.problems);
    });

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

function renderImpact(answer: Impact): string[] {
  const rows = answer.order.map((name, index) => {
    const notes = [
      name === answer.repo && 'the change',
      answer.downstream.includes(name) && 'downstream',
      answer.outside_scope.includes(name) && `outside the scope ${answer.scope}`,
    ];
    return [`${index + 1}.`, name, paint('dim', notes.filter(Boolean).join(', '))];
  });
  const reach = plural(answer.impacted.length, 'other repository', 'other repositories');
  const indented = (names: string[]): string[] => names.map((name) => `  ${name}`);
  return [
    `A change to ${paint('bold', answer.repo)} reaches ${reach}.`,
    ...columns(rows, '  '),
    ...section('Coupled: check these too, in no order', indented(answer.coupled)),
    ...section('Build targets', indented(answer.build_targets)),
  ];
}

function renderWhy(repo: string, why: NonNullable<Impact['why']>): string[] {
  if (!why.reached) return [`A change to ${repo} does not reach ${why.repo}: no chain of edges leads there.`];
  if (why.edges.length === 0) return [`${repo} is the change itself.`];
  return [
    `A change to ${repo} reaches ${why.repo} through ${plural(why.edges.length, 'edge')}:`,
    ...columns(
      why.edges.map((edge) => [`${edge.from} → ${edge.to}`, paint('dim', formatSource(edge))]),
      '  ',
    ),
  ];
}
