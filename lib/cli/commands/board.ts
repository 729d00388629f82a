import { type Command, InvalidArgumentError } from 'commander';
import { collectNames, collectRepeated, type Define, example, subcommandDefiner } from '@/lib/cli/define';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import { TASK_TEMPLATE } from '@/lib/engine/board/tasks-file';
import { acceptCriterion, markUnchanged } from '@/lib/operations/board/accept';
import { claimTask, releaseTask } from '@/lib/operations/board/claim';
import { finishTask } from '@/lib/operations/board/done';
import { newBoardTask } from '@/lib/operations/board/new';
import { claimNext, nextTask } from '@/lib/operations/board/next';
import { explainConflict, listPendingDecisions, planBoard } from '@/lib/operations/board/plan';
import { listBoard, showTask, whoamiOnBoard } from '@/lib/operations/board/show';
import * as render from '@/lib/text/board';

const YES = 'confirm the change, where tracker_writes is ask';

export function register(program: Command, terminal: Terminal): void {
  const board = program
    .command('board')
    .description('see what can run together, claim it, and close it')
    .addHelpText('after', example('deck board plan'));
  const define = subcommandDefiner(board);
  registerReads(define, terminal);
  registerClaims(define, terminal);
  registerWork(define, terminal);
}

function registerReads(define: Define, terminal: Terminal): void {
  define('list', 'list the tasks of every source', 'list').action(terminal.run(listBoard, render.renderList));

  define('show <id>', 'show a task with its criteria and reach', 'show SHOP-4').action(
    terminal.run(showTask, render.renderTask),
  );

  define('plan', 'group the tasks that can run side by side', 'plan --parallelism 3')
    .option('--parallelism <n>', 'the most tasks in a group (default: the toggle board_parallelism)', parseWhole)
    .action(terminal.run(planBoard, render.renderPlan));

  define('why <a> <b>', 'say why two tasks conflict', 'why SHOP-4 SHOP-7').action(
    terminal.run(explainConflict, render.renderWhy),
  );

  define(
    'ask-plan',
    'list the decisions that tasks wait for; exits 1 when there are or may be any',
    'ask-plan --stage plan',
  )
    .option('--stage <stage>', 'only those of one stage (default: all)')
    .action(
      terminal.run(listPendingDecisions, render.renderQuestions, {
        failsIf: ({ questions, partial }) => questions.length > 0 || partial,
      }),
    );

  define('template', 'print a sample board file', 'template > board.yaml').action((flags: JsonFlag) => {
    terminal.report(flags, { template: TASK_TEMPLATE }, () => TASK_TEMPLATE.trimEnd());
  });

  define('whoami', 'show who you are on each source, and where its token comes from', 'whoami').action(
    terminal.run(whoamiOnBoard, render.renderWhoami),
  );
}

function registerClaims(define: Define, terminal: Terminal): void {
  define(
    'next [who]',
    'name the first free task that collides with nothing held; exits 1 when there is none',
    'next --claim --yes',
  )
    .option('--claim', 'take it')
    .option('--yes', YES)
    .action(async (who: string | undefined, flags: JsonFlag & { claim?: boolean; yes?: boolean }) => {
      if (flags.claim)
        return terminal.report(flags, await terminal.call(claimNext, { ...flags, who }), render.renderClaim);
      const answer = await terminal.call(nextTask, {});
      terminal.report(flags, answer, render.renderNext);
      terminal.failIf(answer.task === null);
    });

  define('claim <id> [who]', 'take a task', "claim '#31' --repos orders --yes")
    .option('--repos <names...>', 'repositories that it changes, besides those that it declares', collectNames)
    .option('--force', 'take it from its holder')
    .option('--why <text>', 'the reason for --force')
    .option('--yes', YES)
    .action(terminal.run(claimTask, render.renderClaim));

  define('release <id> [who]', 'give a task back', 'release SHOP-4 --yes')
    .option('--force', 'release it for its holder')
    .option('--why <text>', 'the reason for --force')
    .option('--yes', YES)
    .action(
      terminal.run(releaseTask, ({ task }, { id }) =>
        task.holder ? `Released ${id}. ${task.holder} still holds it.` : `${id} is free.`,
      ),
    );
}

function registerWork(define: Define, terminal: Terminal): void {
  define(
    'new <title>',
    'add a task',
    'new "Partial refunds" --repos orders --criterion "An order can be refunded twice" --yes',
  )
    .option('--repos <names...>', 'the repositories that it changes', collectNames)
    .option('--id <id>', 'its id on a file board (default: made from the title)')
    .option('--ext <provider:id>', 'the ticket that it stands for')
    .option('--body <text>', 'its description')
    .option('--criterion <text>', 'an acceptance criterion; may be repeated', collectRepeated)
    .option('--depends-on <ids...>', 'tasks that must be done first')
    .option('--to <type>', 'the type of the source to write to')
    .option('--exclusive', 'nothing may run beside it')
    .option('--yes', YES)
    .action(
      terminal.run(
        newBoardTask,
        ({ task, board }) => `Added ${task.id} to ${board}.${task.url ? ` ${task.url}` : ''}`,
        { renames: { criterion: 'acceptance' } },
      ),
    );

  define('accept <id> <criterion>', 'record that a criterion, given by its text or number, is met', 'accept SHOP-4 1')
    .option('--withdraw', 'take the acceptance back')
    .action(
      terminal.run(acceptCriterion, ({ task }, { id }) => [
        `${task.accepted.length} of ${task.acceptance.length} accepted for ${id}.`,
        ...render.renderCriteria(task),
      ]),
    );

  define(
    'no-change <id> <repo>',
    'record that a reached repository needs no change',
    'no-change SHOP-4 storefront --why "It never reads this field"',
  )
    .option('--why <text>', 'the reason, which the bundle shows')
    .option('--withdraw', 'take the mark back')
    .action(
      async (id: string, repo: string, flags: JsonFlag & { why?: string; withdraw?: boolean }, command: Command) => {
        if (!flags.withdraw && flags.why === undefined) command.error('error: the mark needs a reason: add --why "…"');
        const answer = await terminal.call(markUnchanged, {
          id,
          repo,
          reason: flags.withdraw ? null : (flags.why ?? ''),
        });
        terminal.report(flags, answer, ({ reason }) =>
          reason ? `${repo} needs no change for ${id}. Its gates are still required.` : `Withdrew the mark on ${repo}.`,
        );
      },
    );

  define('done <id>', 'close a task whose bundle is READY', 'done SHOP-4 --yes')
    .option('--accept <criterion>', 'accept a criterion first; may be repeated', collectRepeated)
    .option('--force', 'close it in spite of its blockers; the bundle records who did')
    .option('--why <text>', 'the reason for forcing it')
    .option('--yes', YES)
    .action(terminal.run(finishTask, render.renderDone));
}

function parseWhole(text: string): number {
  if (!/^-?\d+$/.test(text)) throw new InvalidArgumentError('Use a whole number.');
  return Number(text);
}
