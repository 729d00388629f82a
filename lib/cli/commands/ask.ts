import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import { concernSchema, riskSchema, type Weight, weightSchema } from '@/lib/engine/consultations/consultation';
import { fileQuestion, proposeConstraint, recordFact } from '@/lib/operations/consultations/new';
import {
  decideConsultation,
  delegateConsultation,
  resolveConsultation,
  vetoConsultation,
} from '@/lib/operations/consultations/reply';
import { listConsultations, searchSettled, showConsultation, waitForAnswer } from '@/lib/operations/consultations/show';
import { classifyConsultation } from '@/lib/operations/consultations/triage';
import * as render from '@/lib/text/consultations';
import { example } from '@/lib/text/format';
import { hrefs } from '@/lib/text/hrefs';
import { registerOutcomes } from './ask-outcomes';
import { registerStages } from './ask-stages';
import { commaList, type Define, pair, subcommandsOf } from './define';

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
  const define = subcommandsOf(ask);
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
    .option('--option <value=text>', 'one answer with what it means; may be repeated', pair)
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
    .action(async (text: string, flags: JsonFlag & { source: string }) => {
      terminal.report(flags, await terminal.call(recordFact, { ...flags, text }), ({ id }) => `Recorded ${id}.`);
    });

  define(
    'constrain <text>',
    'narrow the work against a risk, never to widen it; a person can veto it',
    'constrain "Old rows stay untouched" --risk data-loss --task SHOP-4',
  )
    .requiredOption('--task <id>', 'the task')
    .addOption(new Option('--risk <risk>', 'what it guards against').choices(riskSchema.options).makeOptionMandatory())
    .option('--context <text>', 'how that risk arises')
    .action(async (text: string, flags: JsonFlag & { task: string; risk: (typeof riskSchema.options)[number] }) => {
      terminal.report(
        flags,
        await terminal.call(proposeConstraint, { ...flags, text }),
        ({ id }) => `Proposed ${id}. It stands unless a person vetoes it.`,
      );
    });

  define('classify <id>', 'say how much an open question weighs', 'classify refunded-orders deferrable')
    .addArgument(new Argument('<weight>').choices(weightSchema.options))
    .action(async (id: string, weight: Weight, flags: JsonFlag) => {
      terminal.report(flags, await terminal.call(classifyConsultation, { id, weight }), render.renderTurn);
    });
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
    async (id: string, flags: JsonFlag) => {
      terminal.report(flags, await terminal.call(showConsultation, { id }), render.renderConsultation);
    },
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
  const turns = [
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
  for (const [usage, description, sample, operation] of turns) {
    define(usage, description, sample)
      .option('--who <name>', 'on whose behalf')
      .action(async (id: string, text: string, flags: JsonFlag & { who?: string }) => {
        terminal.report(flags, await terminal.call(operation, { ...flags, id, text }), render.renderTurn);
      });
  }

  define('delegate <id> [note]', 'answer "you decide"', 'delegate refunded-orders')
    .option('--who <name>', 'on whose behalf')
    .action(async (id: string, text: string | undefined, flags: JsonFlag & { who?: string }) => {
      terminal.report(flags, await terminal.call(delegateConsultation, { ...flags, id, text }), render.renderTurn);
    });
}

function parseSeconds(text: string): number {
  if (!/^\d+(\.\d+)?$/.test(text)) throw new InvalidArgumentError('Use a number of seconds.');
  return Number(text);
}
