import type { Command } from 'commander';
import { hrefs } from '@/components/ui/hrefs';
import { example } from '@/lib/cli/format';
import { renderBundle, renderVerdict } from '@/lib/cli/render/bundle';
import { renderWrite } from '@/lib/cli/render/pulls';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import { bundleMarkdown } from '@/lib/engine/bundle/markdown';
import { showBundle } from '@/lib/operations/bundles/show';
import { waive } from '@/lib/operations/bundles/waive';
import { withdrawWaiver } from '@/lib/operations/bundles/withdraw-waiver';
import { writeBundle } from '@/lib/operations/bundles/write';
import { openPulls } from '@/lib/operations/pulls/open';

const TASK = 'the task (default: the session id)';

interface BundleFlags extends JsonFlag {
  task?: string;
  since?: string;
  markdown?: boolean;
  write?: boolean;
  pr?: boolean;
  openPr?: boolean;
  repo?: string;
  yes?: boolean;
}

export function register(program: Command, terminal: Terminal): void {
  program
    .command('bundle')
    .description('say whether a task can merge, and if not, the shortest way there')
    .option('--task <id>', TASK)
    .option('--since <time>', 'where no commit names the task, take the commits after this time')
    .option('--markdown', 'print Markdown')
    .option('--write', 'save the Markdown in the state folder')
    .option('--pr', "look up the task's pull requests on GitHub, and follow them from now on")
    .option('--open-pr', 'open the missing pull requests, and put the bundle in each description')
    .option('--repo <name>', 'with --open-pr, write to this repository alone')
    .option('--yes', 'confirm, where tracker_writes is ask')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck bundle --task SHOP-4 --markdown', 'deck bundle --task SHOP-4 --open-pr --yes'))
    .action(async (flags: BundleFlags) => {
      const opened = flags.openPr ? await terminal.call(openPulls, flags) : null;
      const bundle = opened ?? (await terminal.call(showBundle, flags));
      terminal.report(
        flags,
        bundle,
        () => (flags.markdown ? bundleMarkdown(bundle).trimEnd() : renderBundle(bundle)),
        hrefs.bundle(bundle.task.id),
      );
      if (flags.write && !flags.json)
        terminal.note(`Saved ${(await terminal.call(writeBundle, { task: bundle.task.id })).file}`);
      terminal.warn(bundle.warnings);
      for (const write of opened?.pull_writes ?? []) terminal.note(renderWrite(write));
      terminal.failIf(!bundle.verdict.ready || Boolean(opened?.pull_writes.some(({ problem }) => problem)));
    });

  program
    .command('waive <blocker>')
    .description("let a task merge in spite of a blocker, until that blocker's inputs change")
    .option('--task <id>', TASK)
    .option('--why <text>', 'the reason, which the bundle shows first')
    .option('--withdraw', 'take the waiver back')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck waive missing:e2e@qa --task SHOP-4 --why "The rig is down until Monday"'))
    .action(
      async (
        blocker: string,
        flags: JsonFlag & { task?: string; why?: string; withdraw?: boolean },
        command: Command,
      ) => {
        if (!flags.withdraw && flags.why === undefined) command.error('error: a waiver needs a reason: add --why "…"');
        const about = { task: flags.task ?? terminal.context.knowledge.session, blocker };
        const answer = flags.withdraw
          ? await terminal.call(withdrawWaiver, about)
          : await terminal.call(waive, { ...about, reason: flags.why ?? '' });
        terminal.report(flags, answer, ({ task, verdict }) => renderVerdict(task, verdict));
      },
    );
}
