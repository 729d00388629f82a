import { buffer } from 'node:stream/consumers';
import type { Command } from 'commander';
import type * as z from 'zod';
import {
  collectRepeated,
  commaList,
  example,
  type ModelFlags,
  modelInputOf,
  parseCount,
  subcommandDefiner,
  withModelFlags,
} from '@/lib/cli/define';
import { runWithProgress } from '@/lib/cli/progress';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import { rulingSchema } from '@/lib/engine/advisors/run';
import { cancelAdviceHere, consultAdvisors, moderateCouncil } from '@/lib/operations/advisors/consult';
import { delegateEdit } from '@/lib/operations/advisors/delegate';
import { checkExecutors, listExecutors, pickExecutor } from '@/lib/operations/advisors/executors';
import { listAdvice, showAdvice } from '@/lib/operations/advisors/runs';
import type { OutputOf } from '@/lib/operations/operation';
import { DeckError } from '@/lib/system/errors';
import { decodeText } from '@/lib/system/files';
import { parseInput } from '@/lib/system/parse';
import { parseYaml, readYaml } from '@/lib/system/yaml-read';
import {
  renderAdvice,
  renderAdviceList,
  renderConsulted,
  renderExecutors,
  renderHealth,
  renderPick,
} from '@/lib/text/advisors';

interface BriefFlags extends ModelFlags {
  file?: string[];
  objective?: string;
  constraint?: string[];
  criterion?: string[];
  task?: string;
  consultation?: string;
  moderator?: string;
  rounds?: number;
  repo?: string;
}

type Brief = Omit<z.input<typeof delegateEdit.input>, 'executor' | 'question' | 'repo'>;

export function register(program: Command, terminal: Terminal): void {
  const group = program
    .command('advisor')
    .description('ask other models for a second opinion, a comparison or a council')
    .addHelpText(
      'after',
      example('deck advisor doctor', 'deck advisor ask codex "Is this retry safe?" -f pay.ts --yes'),
    );
  const define = subcommandDefiner(group);
  const withBriefFlags = (command: Command): Command =>
    withModelFlags(command)
      .option('-f, --file <path>', 'a file to send with it; may be repeated', collectRepeated)
      .option('--objective <text>', 'what the answer is for')
      .option('--constraint <text>', 'something that must hold; may be repeated', collectRepeated)
      .option('--criterion <text>', 'what a good answer settles; may be repeated', collectRepeated)
      .option('--task <id>', 'the task that it is about');
  const withAdviceFlags = (command: Command): Command =>
    withBriefFlags(command).option(
      '--consultation <id>',
      'take the question from there, and attach the result as advice',
    );
  const briefOf = ({ file, objective, constraint, criterion, task, ...flags }: BriefFlags): Brief => ({
    files: file,
    objective,
    constraints: constraint,
    criteria: criterion,
    task,
    ...modelInputOf(flags),
  });

  const runAndReport = async (
    flags: JsonFlag,
    work: Parameters<typeof runWithProgress<OutputOf<typeof consultAdvisors>>>[1],
  ): Promise<void> => {
    const { result } = await runWithProgress({ json: true }, work);
    terminal.report(flags, result, renderConsulted, result.run ? `/advisors/${result.run.id}` : undefined);
    terminal.failIf(result.run !== null && !['done', 'waiting'].includes(result.run.status));
  };
  const consult = (
    kind: 'ask' | 'compare' | 'council',
    executors: string[],
    question: string | undefined,
    flags: BriefFlags,
  ): Promise<void> => {
    const { consultation, moderator, rounds } = flags;
    const input = { kind, executors, question, consultation, moderator, rounds, ...briefOf(flags) };
    return runAndReport(flags, (hooks) => terminal.call(consultAdvisors, input, hooks));
  };

  define('list', 'the executors, and what each enforces', 'list').action(terminal.run(listExecutors, renderExecutors));
  define('doctor', 'say why an executor is unusable, and exit 1 if one is; calls no model', 'doctor').action(
    terminal.run(checkExecutors, renderHealth, {
      failsIf: ({ executors }) => executors.length === 0 || executors.some(({ health }) => health.state === 'unusable'),
    }),
  );
  define(
    'pick <task>',
    'which executor routing would choose, and why; runs nothing',
    'pick "review the SQL migration"',
  ).action(terminal.run(pickExecutor, renderPick, { failsIf: ({ chosen }) => chosen === null }));
  withAdviceFlags(
    define('auto <question>', 'pick an executor, then ask it', 'auto "Is this SQL migration safe?" -f up.sql --yes'),
  ).action(async (question: string, flags: BriefFlags) => {
    const picked = await terminal.call(pickExecutor, { task: question });
    if (!picked.chosen) throw new DeckError('unavailable', picked.why, 'Run "deck advisor doctor".');
    terminal.note(`Picked ${picked.chosen}. ${picked.why}`);
    await consult('ask', [picked.chosen], question, flags);
  });
  withAdviceFlags(
    define('ask <executor> [question]', 'one read-only opinion', 'ask codex "Is this retry safe?" -f pay.ts --yes'),
  ).action((executor: string, question: string | undefined, flags: BriefFlags) =>
    consult('ask', [executor], question, flags),
  );
  withAdviceFlags(
    define(
      'compare <executors> [question]',
      'the same prompt to each of A,B',
      'compare codex,gemini "Queue or poll?" --yes',
    ),
  ).action((names: string, question: string | undefined, flags: BriefFlags) =>
    consult('compare', commaList(names), question, flags),
  );
  withAdviceFlags(
    define(
      'council <executors> [question]',
      'independent answers from A,B or A:ROLE,B:ROLE, then rounds on what they dispute',
      'council codex:security,gemini "Queue or poll?" --moderator claude --yes',
    ),
  )
    .option('--moderator <executor>', 'who weighs the answers; without one you do, with "moderate"')
    .option('--rounds <count>', 'the most rounds, up to 5 (default: 2)', parseCount)
    .action((names: string, question: string | undefined, flags: BriefFlags) =>
      consult('council', commaList(names), question, flags),
    );
  define(
    'moderate <run> <file>',
    'give your ruling on a round, as JSON or YAML in a file or "-"',
    'moderate 20261201-093000-a1b2c3 ruling.json --yes',
  )
    .option('--yes', 'confirm the next round, if one is due')
    .action(async (id: string, file: string, flags: ModelFlags) => {
      const yaml = file === '-' ? parseYaml('stdin', decodeText(await buffer(process.stdin), 'stdin')) : readYaml(file);
      if (file !== '-' && !yaml.exists)
        throw new DeckError('not_found', 'This file does not exist.', 'Correct the path.', { file });
      const ruling = parseInput(rulingSchema, yaml.typed);
      await runAndReport(flags, (hooks) => terminal.call(moderateCouncil, { id, ruling, yes: flags.yes }, hooks));
    });
  withBriefFlags(
    define(
      'delegate <executor> <change>',
      'let it edit one repository, and record the diff; needs ai_delegate and --yes',
      'delegate codex "Rename total to amount" --repo orders --yes',
    ),
  )
    .option('--repo <name>', 'the repository to edit; by default, the one that you are in')
    .action((executor: string, question: string, flags: BriefFlags) =>
      runAndReport(flags, (hooks) =>
        terminal.call(delegateEdit, { executor, question, repo: flags.repo, ...briefOf(flags) }, hooks),
      ),
    );
  define('runs', 'what was asked, newest first', 'runs')
    .option('--page <number>', 'from 1', parseCount)
    .action(terminal.run(listAdvice, renderAdviceList));
  define('show <run>', 'one run, with every answer', 'show 20261201-093000-a1b2c3').action(
    terminal.run(showAdvice, renderAdvice, { renames: { run: 'id' }, page: (_, { id }) => `/advisors/${id}` }),
  );
  define('cancel <run>', 'stop a run; the answers that it has are kept', 'cancel 20261201-093000-a1b2c3').action(
    terminal.run(
      cancelAdviceHere,
      ({ status }, { id }) => (status === 'cancelled' ? `Cancelled ${id}.` : `Told ${id} to stop.`),
      { renames: { run: 'id' } },
    ),
  );
}
