import { type Command, Option } from 'commander';
import type * as z from 'zod';
import {
  collectNames,
  example,
  type ModelFlags,
  modelInputOf,
  parseAmount,
  subcommandDefiner,
  withModelFlags,
} from '@/lib/cli/define';
import { runWithProgress } from '@/lib/cli/progress';
import type { Terminal } from '@/lib/cli/terminal';
import { CONFIDENCES } from '@/lib/engine/proposals/items';
import { applyProposal } from '@/lib/operations/proposals/apply';
import { draftProposal, proposeFromHistory } from '@/lib/operations/proposals/draft';
import { listProposals, showProposal } from '@/lib/operations/proposals/show';
import { renderPrompts } from '@/lib/text/advisors';
import { renderApplied, renderProposal, renderProposals } from '@/lib/text/proposals';

type DraftFlags = ModelFlags & { executor?: string; timeout?: number };

export function register(program: Command, terminal: Terminal): void {
  const group = program
    .command('propose')
    .description('draft edges, a toggle, a pack or lessons, for a person to apply')
    .addHelpText('after', example('deck propose impacts --from-history', 'deck propose pack orders --yes'));
  const define = subcommandDefiner(group);
  const drafting = (...definition: Parameters<typeof define>): Command =>
    withModelFlags(define(...definition))
      .option('--executor <name>', 'who drafts; by default, the first whose read-only mode is enforced')
      .option('--timeout <seconds>', "in place of the executor's", parseAmount);
  const draft = async (of: z.input<typeof draftProposal.input>['of'], flags: DraftFlags): Promise<void> => {
    const input = { of, executor: flags.executor, timeout: flags.timeout, ...modelInputOf(flags) };
    const { result } = await runWithProgress({ json: true }, (hooks) => terminal.call(draftProposal, input, hooks));
    terminal.report(flags, result, ({ proposal, notes }) =>
      proposal ? [...renderProposal(proposal), ...notes] : renderPrompts(result),
    );
  };

  drafting('impacts', 'draft edges and couplings', 'impacts --from-history')
    .option('--repos <names...>', 'only between these', collectNames)
    .addOption(
      new Option('--from-history', 'from commits that share a task id; calls no model').conflicts([
        'showPrompt',
        'executor',
      ]),
    )
    .action(async ({ repos, fromHistory, ...flags }: DraftFlags & { repos?: string[]; fromHistory?: boolean }) => {
      if (!fromHistory) return draft({ kind: 'impacts', repos }, flags);
      const proposal = await terminal.call(proposeFromHistory, { repos });
      terminal.report(flags, { disclosure: [], prompts: [], proposal, notes: [] }, () => renderProposal(proposal));
    });
  drafting(
    'toggle <decision>',
    'draft a catalog entry, and print it as YAML',
    'toggle "Whether a migration may lock a table" --yes',
  ).action((decision: string, flags: DraftFlags) => draft({ kind: 'toggle', decision }, flags));
  drafting('pack <repo>', 'draft gates, rules, skills, subagents and questions for one repository', 'pack orders --yes')
    .option('--no-neighbours', 'do not have it read the repositories next to it in the graph')
    .action((repo: string, flags: DraftFlags & { neighbours: boolean }) =>
      draft({ kind: 'pack', repo, neighbours: flags.neighbours }, flags),
    );
  drafting('lessons', "draft pack content from what was said in an agent's session", 'lessons --show-prompt')
    .option('--session <id>', "by default, this workspace's newest")
    .action((flags: DraftFlags & { session?: string }) => draft({ kind: 'lessons', session: flags.session }, flags));

  define('list', 'the drafts on this machine', 'list').action(
    terminal.run(listProposals, renderProposals, { warnings: ({ problems }) => problems }),
  );
  define('show <file>', 'one draft, with its evidence', 'show impacts-20261201-093000').action(
    terminal.run(showProposal, renderProposal, { fixed: { or_path: true } }),
  );
  define(
    'apply <file>',
    'preview what a draft adds; with --yes, add it',
    'apply pack-20261201-093000 --into orders --yes',
  )
    .option('--into <pack>', 'for a draft of a pack or of lessons: a name or a folder')
    .addOption(new Option('--confidence <floor>', 'the weakest to apply (default: medium)').choices(CONFIDENCES))
    .addOption(
      new Option('--items <ids...>', 'only these, such as edge:1').argParser(collectNames).conflicts('confidence'),
    )
    .option('--yes', 'write it')
    .action(terminal.run(applyProposal, renderApplied, { fixed: { or_path: true } }));
}
