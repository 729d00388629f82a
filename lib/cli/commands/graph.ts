import type { Command } from 'commander';
import { collectNames, commandDefiner, example } from '@/lib/cli/define';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import { orderRepos, showImpact } from '@/lib/operations/graph/impact';
import { renderDiff, renderImpact, renderWhy } from '@/lib/text/graph';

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
        const answer = await terminal.call(showImpact, { repo, why: flags.why });
        terminal.report(flags, answer, ({ why }) => (why ? renderWhy(repo, why) : renderImpact([repo], answer)));
        terminal.warn(answer.problems);
      },
    );

  const define = commandDefiner(program);
  define('order', 'put repositories in the order in which to change them', 'deck order storefront schema orders')
    .argument('<repos...>', 'the repositories to order', collectNames)
    .action(terminal.run(orderRepos, (answer) => answer.order));
}
