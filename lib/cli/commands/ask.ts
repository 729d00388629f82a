import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import {
  collectNames,
  collectPairs,
  collectRepeated,
  commaList,
  type Define,
  example,
  subcommandDefiner,
  TASK_HELP,
} from '@/lib/cli/define';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import {
  concernSchema,
  riskSchema,
  STAGES,
  type Stage,
  type Weight,
  weightSchema,
} from '@/lib/engine/consultations/consultation';
import { foldKindSchema } from '@/lib/engine/consultations/fold';
import { roundFileSchema } from '@/lib/engine/consultations/rounds';
import { type Route, routeSchema, summaryMarkdown } from '@/lib/engine/consultations/stages';
import { defaultTask, recordTaskCommits, taskToBlock } from '@/lib/operations/consultations/blocking';
import { foldConsultation } from '@/lib/operations/consultations/fold';
import { fileQuestion, proposeConstraint, recordFact } from '@/lib/operations/consultations/new';
import { publishConsultation } from '@/lib/operations/consultations/publish';
import {
  decideConsultation,
  delegateConsultation,
  resolveConsultation,
  vetoConsultation,
} from '@/lib/operations/consultations/reply';
import { listConsultations, searchSettled, showConsultation, waitForAnswer } from '@/lib/operations/consultations/show';
import {
  askRound,
  exportSummaries,
  judgeStage,
  setRoute,
  showStageSummaries,
} from '@/lib/operations/consultations/stages';
import { classifyConsultation, deferConsultation } from '@/lib/operations/consultations/triage';
import { DeckError } from '@/lib/system/errors';
import { decodeText } from '@/lib/system/files';
import { listOf } from '@/lib/system/words';
import { parseYaml, readYaml } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';
import * as render from '@/lib/text/consultations';
import { hrefs } from '@/lib/text/hrefs';

interface NewFlags extends JsonFlag {
  options?: string[];
  option?: [string, string][];
  recommend?: string;
  weight?: Weight;
  blocking?: boolean;
  deferrable?: boolean;
}

export function register(program: Command, terminal: Terminal): void {
  const ask = program
    .command('ask')
    .description('ask a person, answer, and turn answers into policy')
    .addHelpText('after', example('deck ask list'));
  const define = subcommandDefiner(ask);
  registerAsking(define, terminal);
  registerReading(define, terminal);
  registerAnswering(define, terminal);
  registerStages(define, terminal);
  registerOutcomes(define, terminal);
}

function registerAsking(define: Define, terminal: Terminal): void {
  define(
    'new <question>',
    'write a question down, and see what may have settled it',
    'new "Keep refunded orders?" --task SHOP-4 --options keep,delete --recommend keep --affects persistence',
  )
    .option('--task <id>', 'the task that it is about (default for a blocking one: the current task)')
    .option('--context <text>', 'what the reader needs in order to answer')
    .option('--options <a,b>', 'the answers to choose from', commaList)
    .option('--option <value=text>', 'one answer with what it means; may be repeated', collectPairs)
    .option('--recommend <option>', 'the answer that you would take')
    .option('--why <text>', 'the reason for the recommendation')
    .option('--decision <text>', 'the decision that the answer unblocks')
    .option('--owner <name>', 'who should answer')
    .addOption(
      new Option('--affects <what...>', 'what the answer changes, which makes it blocking').choices(
        concernSchema.options,
      ),
    )
    .addOption(
      new Option('--blocking', "block the task's bundle until it is answered")
        .implies({ weight: 'blocking' })
        .conflicts('deferrable'),
    )
    .addOption(
      new Option('--deferrable', 'it can wait; the default is a design choice').implies({ weight: 'deferrable' }),
    )
    .option('--again', 'file it though the same question is there')
    .action(async (question: string, flags: NewFlags) => {
      const described = new Map([
        ...(flags.options ?? []).map((value) => [value, ''] as const),
        ...(flags.option ?? []),
      ]);
      const options = [...described].map(([value, description]) => ({ value, description: description || undefined }));
      const asked = await terminal.call(fileQuestion, { ...flags, question, options, recommendation: flags.recommend });
      terminal.report(flags, asked, render.renderAsked, hrefs.question(asked.id));
    });

  define(
    'fact <text>',
    'record something that you verified, in place of a question',
    'fact "Refunds are idempotent" --source payments/index.mjs:40 --task SHOP-4',
  )
    .requiredOption('--source <where>', 'the file and line, command or page that shows it')
    .option('--task <id>', 'the task that it is about')
    .option('--context <text>', 'more about it')
    .action(terminal.run(recordFact, ({ id }) => `Recorded ${id}.`));

  define(
    'constrain <text>',
    'narrow the work against a risk, never to widen it; a person can veto it',
    'constrain "Old rows stay untouched" --risk data-loss --task SHOP-4',
  )
    .requiredOption('--task <id>', 'the task')
    .addOption(new Option('--risk <risk>', 'what it guards against').choices(riskSchema.options).makeOptionMandatory())
    .option('--context <text>', 'how that risk arises')
    .action(terminal.run(proposeConstraint, ({ id }) => `Proposed ${id}. It stands unless a person vetoes it.`));

  define('classify <id>', 'say how much an open question weighs', 'classify refunded-orders deferrable')
    .addArgument(new Argument('<weight>').choices(weightSchema.options))
    .action(terminal.run(classifyConsultation, render.renderUpdate));
}

function registerReading(define: Define, terminal: Terminal): void {
  define('list', 'list the open consultations', 'list --all --task SHOP-4')
    .option('--resolved', 'those with an answer')
    .option('--all', 'both')
    .option('--task <id>', 'only those of one task')
    .action(async (flags: JsonFlag & { resolved?: boolean; all?: boolean; task?: string }) => {
      const status = flags.all ? 'all' : flags.resolved ? 'resolved' : 'open';
      terminal.report(flags, await terminal.call(listConsultations, { status, task: flags.task }), render.renderList);
    });

  define('show <id>', 'show one, by its id or an end of it', 'show refunded-orders').action(
    terminal.run(showConsultation, render.renderConsultation),
  );

  define('search <words...>', 'look for answers, decided toggles, rules and written decisions', 'search refund retries')
    .option('--task <id>', "also this task's choices")
    .action(async (words: string[], flags: JsonFlag & { task?: string }) => {
      terminal.report(
        flags,
        await terminal.call(searchSettled, { ...flags, query: words.join(' ') }),
        render.renderMatches,
      );
    });

  define(
    'wait <id>',
    'return when a question or a whole round is answered; exits 1 on the timeout',
    'wait refunded-orders --timeout 600',
  )
    .option('--timeout <seconds>', 'give up after this long', parseSeconds)
    .action(async (id: string, flags: JsonFlag & { timeout?: number }) => {
      const answer = await terminal.call(
        waitForAnswer,
        { ...flags, id },
        { onProgress: ({ step }) => terminal.note(step) },
      );
      terminal.report(flags, answer, ({ answered, questions }) => [
        answered ? 'Answered.' : 'Still open.',
        ...render.renderEntries(questions),
      ]);
      terminal.failIf(!answer.answered);
    });
}

function registerAnswering(define: Define, terminal: Terminal): void {
  const answers = [
    [
      'resolve <id> <answer>',
      'answer; an earlier answer is kept',
      'resolve refunded-orders "Keep them for seven years"',
      resolveConsultation,
    ],
    [
      'decide <id> <decision>',
      'as the agent, record a delegated decision, or what you did about a veto',
      'decide refunded-orders keep',
      decideConsultation,
    ],
    [
      'veto <id> <instead>',
      "overrule an agent's decision or constraint",
      'veto refunded-orders "Archive them"',
      vetoConsultation,
    ],
  ] as const;
  for (const [usage, description, sample, operation] of answers) {
    define(usage, description, sample)
      .option('--who <name>', 'on whose behalf')
      .action(
        terminal.run(operation, render.renderUpdate, {
          renames: { answer: 'text', decision: 'text', instead: 'text' },
        }),
      );
  }

  define('delegate <id> [note]', 'answer "you decide"', 'delegate refunded-orders')
    .option('--who <name>', 'on whose behalf')
    .action(terminal.run(delegateConsultation, render.renderUpdate, { renames: { note: 'text' } }));
}

function parseSeconds(text: string): number {
  if (!/^\d+(\.\d+)?$/.test(text)) throw new InvalidArgumentError('Use a number of seconds.');
  return Number(text);
}

interface StageFlags extends JsonFlag {
  task?: string;
  stage?: Stage;
}

const stageOption = (description: string): Option => new Option('--stage <stage>', description).choices(STAGES);

function registerStages(define: Define, terminal: Terminal): void {
  const taskOf = async (flags: StageFlags): Promise<string> => flags.task ?? defaultTask(terminal.context);

  define(
    'round [file]',
    'file up to four questions on one theme, from YAML or JSON in a file or on stdin',
    'round refunds.yaml --task SHOP-4',
  )
    .option('--task <id>', "the task (default: the file's, else the current one)")
    .addOption(stageOption("the stage (default: the file's, else the task's)"))
    .option('--question-box', "print the questions as an agent's question tool takes them")
    .action(async (file: string | undefined, flags: StageFlags & { questionBox?: boolean }) => {
      const yaml =
        file === undefined || file === '-'
          ? parseYaml('stdin', decodeText(await buffer(process.stdin), 'stdin'))
          : readYaml(path.resolve(file));
      if (!yaml.exists)
        throw new DeckError('not_found', 'This file does not exist.', 'Correct the path, or pipe the round in.', {
          file: yaml.file,
        });
      const round = parseFile(yaml, roundFileSchema, terminal.context.knowledge.warnings);
      const filed = await terminal.call(askRound, {
        ...round,
        task: flags.task ?? round.task ?? (await taskToBlock(terminal.context)),
        stage: flags.stage ?? round.stage,
      });
      await recordTaskCommits(terminal.context, filed.task);
      if (!flags.questionBox)
        return terminal.report(flags, filed, render.renderRound, filed.round ? hrefs.question(filed.round) : undefined);
      terminal.note(render.renderRound(filed).join('\n'));
      terminal.report({ json: true }, filed.question_box, () => []);
    });

  define('summary', "show each stage's summary and approval", 'summary --task SHOP-4 --write docs/SHOP-4')
    .option('--task <id>', TASK_HELP)
    .addOption(stageOption('only this stage'))
    .option('--markdown', 'print Markdown')
    .option('--write <dir>', 'save intent.md and spec.md there')
    .option('--force', 'replace those files')
    .action(async (flags: StageFlags & { markdown?: boolean; write?: string; force?: boolean }) => {
      const task = await taskOf(flags);
      const whole = await terminal.call(showStageSummaries, { task });
      const stages = { ...whole, summaries: whole.summaries.filter(({ stage }) => stage === (flags.stage ?? stage)) };
      const saved = flags.write
        ? await terminal.call(exportSummaries, { task, dir: flags.write, force: flags.force })
        : null;
      terminal.report(flags, stages, () =>
        flags.markdown
          ? stages.summaries.map((summary) => summaryMarkdown(task, summary))
          : render.renderStages(stages),
      );
      for (const { file } of saved?.files ?? []) terminal.note(`Saved ${file}`);
    });

  const verdicts = [
    ['approve', '[note]', 'approve a stage as it stands', ''],
    ['change', '<text>', 'ask for a change to a stage', ' "Leave out the export"'],
    ['stop', '[why]', 'stop the task', ' "We buy this in"'],
  ] as const;
  for (const [verdict, argument, description, sample] of verdicts) {
    define(`${verdict} ${argument}`, description, `${verdict}${sample} --task SHOP-4`)
      .option('--task <id>', TASK_HELP)
      .addOption(stageOption('the stage (default: the one that waits)'))
      .action(async (text: string | undefined, flags: StageFlags) => {
        const blocks = verdict !== 'approve';
        const task = flags.task ?? (await (blocks ? taskToBlock : defaultTask)(terminal.context));
        const stages = await terminal.call(judgeStage, { task, stage: flags.stage, verdict, text });
        if (blocks) await recordTaskCommits(terminal.context, stages.task);
        terminal.report(flags, stages, render.renderStageStatus);
      });
  }

  define(
    'route',
    'lift or restore the limits on rounds',
    'route off-road --task SHOP-4 --suggest --why "The request is vague"',
  )
    .addArgument(new Argument('<route>').choices(routeSchema.options))
    .option('--task <id>', TASK_HELP)
    .option('--suggest', 'only suggest it, as an agent may')
    .option('--why <text>', 'the reason')
    .action(async (route: Route, flags: StageFlags & { suggest?: boolean; why?: string }) => {
      terminal.report(
        flags,
        await terminal.call(setRoute, { ...flags, task: await taskOf(flags), route }),
        render.renderStageStatus,
      );
    });
}

interface FoldFlags extends JsonFlag {
  as: (typeof foldKindSchema.options)[number];
  into: string;
  fromLevel?: string;
  gateId?: string;
  impact?: [string, string][];
  dryRun?: boolean;
}

const INTO = "the pack's name or folder";

function registerOutcomes(define: Define, terminal: Terminal): void {
  define(
    'publish <id>',
    'move it into a pack, for the team to read and answer',
    'publish refunded-orders --into shop/default',
  )
    .requiredOption('--into <pack>', INTO)
    .action(
      terminal.run(publishConsultation, ({ file }) => `Published as ${file}. Commit it to share it.`, {
        fixed: { or_path: true },
      }),
    );

  define(
    'fold <id>',
    'write its answer into a pack',
    'fold refunded-orders --as rule --into shop/default --paths "orders/**"',
  )
    .addOption(new Option('--as <kind>', 'what it becomes').choices(foldKindSchema.options).makeOptionMandatory())
    .requiredOption('--into <pack>', INTO)
    .option('--title <text>', 'its title (default: the decision, else the question)')
    .option('--gate-id <id>', "the gate's or toggle's id, or the rule's file name (default: from the title)")
    .option('--paths <glob>', 'rule: the files that it is about; may be repeated', collectRepeated)
    .option('--text <text>', 'rule: its text (default: the answer)')
    .option('--command <command>', 'gate: what runs in each repository')
    .option('--from-level <rung>', 'gate: its rung (default: the first)')
    .option('--values <a,b>', 'toggle: its values (default: the options)', commaList)
    .option(
      '--impact <value=text>',
      "toggle: a value's consequence (default: the option's description); may be repeated",
      collectPairs,
    )
    .option('--group <group>', 'toggle: its group')
    .option('--default <value>', 'toggle: its default (default: the value that the answer names)')
    .option('--header <text>', 'toggle: lets it be asked, once somebody sets it to ask')
    .option('--again', 'fold it though it is folded already')
    .option('--dry-run', 'show the diff, and write nothing')
    .action(async (id: string, flags: FoldFlags) => {
      const renamed = {
        from_level: flags.fromLevel,
        name: flags.gateId,
        impact: Object.fromEntries(flags.impact ?? []),
        dry_run: flags.dryRun,
      };
      const fold = await terminal.call(foldConsultation, { ...flags, ...renamed, id, or_path: true });
      terminal.report(flags, fold, ({ diff, written, kind, file }) => [
        diff,
        written ? `Wrote the ${kind} to ${file}. Commit it to share it.` : 'A dry run: nothing was written.',
      ]);
    });

  define('defer <id>', 'make a deferrable question a board task', 'defer receipt-language --needed-by SHOP-9 --yes')
    .option('--expect <text>', 'the answer that the task is to bring (default: the decision, else the question)')
    .option('--needed-by <tasks...>', 'the tasks that must wait for it')
    .option('--repos <names...>', 'the repositories that it is about', collectNames)
    .option('--to <type>', 'the type of the source to write to')
    .option('--yes', 'confirm the change, where tracker_writes is ask')
    .action(
      terminal.run(
        deferConsultation,
        ({ task, needed_by }) =>
          `Added ${task.id} to the board.${needed_by.length > 0 ? ` Waiting for it: ${listOf(needed_by)}.` : ''}`,
      ),
    );
}
