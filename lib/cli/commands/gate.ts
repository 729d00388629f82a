import { type Command, Option } from 'commander';
import { collectNames, example, parseCount, subcommandDefiner, TASK_HELP } from '@/lib/cli/define';
import { runWithProgress } from '@/lib/cli/progress';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import { hasSucceeded } from '@/lib/engine/runs/run-view';
import { renderPlan, renderReport, renderRunEnd } from '@/lib/text/gates';
import { hrefs } from '@/lib/text/hrefs';
import { renderFlakyTests, renderTests } from '@/lib/text/tests';

interface PlanFlags extends JsonFlag {
  task?: string;
  repos?: string[];
  level?: string;
}

interface RunFlags extends PlanFlags {
  only?: string[];
  stale?: boolean;
  clean?: boolean;
  base?: boolean;
  fetch?: boolean;
  shard?: string;
  why?: string;
  jobs?: number;
  keepGoing?: boolean;
  dryRun?: boolean;
}

const REPOS = 'cover these repositories and all that they reach';
const LEVEL = 'the highest rung (default: the toggle gate_level)';

export function register(program: Command, terminal: Terminal): void {
  const gate = program
    .command('gate')
    .description("plan, run and report the team's gates")
    .addHelpText('after', example('deck gate run --task SHOP-4'));

  gate
    .command('list')
    .description('show which gates would run, and why the others would not')
    .option('--task <id>', "use this task's choices")
    .option('--repos <names...>', REPOS, collectNames)
    .option('--level <rung>', LEVEL)
    .addOption(
      new Option('--format <name>', 'print the shards that have work, as a matrix')
        .choices(['github-matrix'])
        .conflicts('json'),
    )
    .option('--shards <n>', 'how many shards the matrix is cut into (default: one for each repository)', parseCount)
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      example('deck gate list --repos schema --level build', 'deck gate list --format github-matrix --shards 4'),
    )
    .action(async (flags: PlanFlags & { format?: string; shards?: number }) => {
      const { listGates } = await import('@/lib/operations/gates/list');
      const plan = await terminal.call(listGates, flags);
      terminal.report(flags, plan, flags.format ? ({ matrix }) => JSON.stringify(matrix) : renderPlan);
      terminal.warn(plan.problems);
    });

  gate
    .command('run')
    .description('run the gates and record the evidence')
    .option('--task <id>', TASK_HELP)
    .option('--repos <names...>', `${REPOS} (default: the task's reach, else the scope, else all)`, collectNames)
    .option('--level <rung>', LEVEL)
    .option('--why <text>', "the reason for a level below the team's; a lead thereby waives what it leaves out")
    .option('--only <gates...>', 'run only these gates')
    .option('--stale', 'run only the required checks that have no current pass')
    .option('--clean', 'run on the stage, in clean checkouts, also where the working copies would do')
    .option('--base', 'run on the base, without the change, to see which failures it has too')
    .option('--fetch', 'fetch the bases first')
    .option('--shard <i/n>', 'run one of n parts, such as 2/4; the results of all parts add up')
    .option('--jobs <n>', 'run one gate in up to n repositories at once', parseCount)
    .option('--keep-going', 'run later gates after one has failed')
    .option('--dry-run', 'show the commands, and run and write nothing')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck gate run --task SHOP-4 --repos schema', 'deck gate run --task SHOP-4 --stale'))
    .action((flags: RunFlags) => (flags.dryRun ? dryRun(terminal, flags) : run(terminal, flags)));

  gate
    .command('report')
    .description("show what a task's runs recorded")
    .option('--task <id>', TASK_HELP)
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck gate report --task SHOP-4'))
    .action(async (flags: PlanFlags) => {
      const { reportGates } = await import('@/lib/operations/gates/report');
      terminal.report(flags, await terminal.call(reportGates, flags), renderReport);
    });

  const define = subcommandDefiner(gate);
  define('tests <check>', "list a check's tests, the failed ones first", 'tests unit@orders --status skipped')
    .option('--task <id>', TASK_HELP)
    .option('--run <id>', "the run (default: that of the task's last result)")
    .addOption(new Option('--status <status>', 'only these').choices(['failed', 'flaky', 'skipped', 'passed']))
    .option('--match <text>', 'only those with this in their name or file')
    .option('--page <n>', 'the page', parseCount)
    .action(async (check: string, flags: JsonFlag) => {
      const { showCheckTests } = await import('@/lib/operations/brief/tests');
      const list = await terminal.call(showCheckTests, { ...flags, check });
      terminal.report(flags, list, () => renderTests(list, (run, page) => `--run ${run} --page ${page}`));
    });

  define('flaky', 'list the tests that failed and then passed on the same inputs', 'flaky --repo orders')
    .option('--repo <name>', 'only in this repository')
    .option('--gate <id>', 'only of this gate')
    .option('--page <n>', 'the page', parseCount)
    .action(async (flags: JsonFlag & { repo?: string; gate?: string }) => {
      const { listFlakyTests } = await import('@/lib/operations/runs/flaky');
      const page = hrefs.runs({ view: 'flaky', repo: flags.repo, gate: flags.gate });
      terminal.report(flags, await terminal.call(listFlakyTests, flags), renderFlakyTests, page);
    });

  gate
    .command('export')
    .description(
      "print a task's runs, logs, test reports and checkout reports as one JSON document, for POST /api/v1/evidence",
    )
    .option('--task <id>', TASK_HELP)
    .option('--run <id>', 'only this run')
    .option('--json', 'print JSON, as it does anyway')
    .addHelpText('after', example('deck gate export --task SHOP-4 > evidence.json'))
    .action(async (flags: { task?: string; run?: string }) => {
      const { exportRuns } = await import('@/lib/operations/gates/report');
      terminal.print(JSON.stringify(await terminal.call(exportRuns, flags)));
    });
}

async function dryRun(terminal: Terminal, flags: RunFlags): Promise<void> {
  const { dryRunGates } = await import('@/lib/operations/gates/run');
  const plan = await terminal.call(dryRunGates, flags);
  terminal.report(flags, plan, () => [
    ...renderPlan({ ...plan, repos: plan.covered_repos }),
    '',
    ...(plan.staged ? [`It would run on the stage, because ${plan.staged}.`] : []),
    'A dry run: nothing ran, and nothing was recorded.',
  ]);
  terminal.failIf(!plan.ok);
}

async function run(terminal: Terminal, flags: RunFlags): Promise<void> {
  const { runGates } = await import('@/lib/operations/gates/run');
  const { result, stopped } = await runWithProgress(flags, (hooks) =>
    terminal.call(runGates, { ...flags, keep_going: flags.keepGoing }, hooks),
  );
  terminal.report(
    flags,
    result,
    () => renderRunEnd(result, terminal.context.knowledge.location.stateDir),
    hrefs.run(result.id),
  );
  terminal.failIf(!hasSucceeded(result));
  if (result.status === 'interrupted') process.exitCode = Number(stopped.reason);
}
