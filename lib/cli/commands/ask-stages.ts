import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Argument, Option } from 'commander';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import { STAGES, type Stage } from '@/lib/engine/consultations/consultation';
import { roundFileSchema } from '@/lib/engine/consultations/rounds';
import { type Route, routeSchema, summaryMarkdown } from '@/lib/engine/consultations/stages';
import { defaultTask, recordTaskCommits, taskToBlock } from '@/lib/operations/consultations/blocking';
import {
  askRound,
  exportSummaries,
  judgeStage,
  setRoute,
  showStageSummaries,
} from '@/lib/operations/consultations/stages';
import { DeckError } from '@/lib/system/errors';
import { decodeText } from '@/lib/system/files';
import { parseYaml, readYaml } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';
import { renderRound, renderStageStatus, renderStages } from '@/lib/text/consultations';
import { hrefs } from '@/lib/text/hrefs';
import type { Define } from './define';

interface StageFlags extends JsonFlag {
  task?: string;
  stage?: Stage;
}

const TASK = "the task (default: the current branch's, else the session id)";
const stageOption = (description: string): Option => new Option('--stage <stage>', description).choices(STAGES);

export function registerStages(define: Define, terminal: Terminal): void {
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
        return terminal.report(flags, filed, renderRound, filed.round ? hrefs.question(filed.round) : undefined);
      terminal.note(renderRound(filed).join('\n'));
      terminal.report({ json: true }, filed.question_box, () => []);
    });

  define('summary', "show each stage's summary and approval", 'summary --task SHOP-4 --write docs/SHOP-4')
    .option('--task <id>', TASK)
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
        flags.markdown ? stages.summaries.map((summary) => summaryMarkdown(task, summary)) : renderStages(stages),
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
      .option('--task <id>', TASK)
      .addOption(stageOption('the stage (default: the one that waits)'))
      .action(async (text: string | undefined, flags: StageFlags) => {
        const blocks = verdict !== 'approve';
        const task = flags.task ?? (await (blocks ? taskToBlock : defaultTask)(terminal.context));
        const stages = await terminal.call(judgeStage, { task, stage: flags.stage, verdict, text });
        if (blocks) await recordTaskCommits(terminal.context, stages.task);
        terminal.report(flags, stages, renderStageStatus);
      });
  }

  define(
    'route',
    'lift or restore the limits on rounds',
    'route off-road --task SHOP-4 --suggest --why "The request is vague"',
  )
    .addArgument(new Argument('<route>').choices(routeSchema.options))
    .option('--task <id>', TASK)
    .option('--suggest', 'only suggest it, as an agent may')
    .option('--why <text>', 'the reason')
    .action(async (route: Route, flags: StageFlags & { suggest?: boolean; why?: string }) => {
      terminal.report(
        flags,
        await terminal.call(setRoute, { ...flags, task: await taskOf(flags), route }),
        renderStageStatus,
      );
    });
}
