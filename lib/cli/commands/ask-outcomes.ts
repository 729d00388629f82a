import { Option } from 'commander';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import { foldKindSchema } from '@/lib/engine/consultations/fold';
import { foldConsultation } from '@/lib/operations/consultations/fold';
import { publishConsultation } from '@/lib/operations/consultations/publish';
import { deferConsultation } from '@/lib/operations/consultations/triage';
import { listOf } from '@/lib/system/words';
import { collectNames } from '@/lib/text/format';
import { commaList, type Define, pair, repeated } from './define';

interface FoldFlags extends JsonFlag {
  as: (typeof foldKindSchema.options)[number];
  into: string;
  fromLevel?: string;
  gateId?: string;
  impact?: [string, string][];
  dryRun?: boolean;
}

const INTO = "the pack's name or folder";

export function registerOutcomes(define: Define, terminal: Terminal): void {
  define(
    'publish <id>',
    'move it into a pack, for the team to read and answer',
    'publish refunded-orders --into shop/default',
  )
    .requiredOption('--into <pack>', INTO)
    .action(async (id: string, flags: JsonFlag & { into: string }) => {
      const published = await terminal.call(publishConsultation, { id, into: flags.into, or_path: true });
      terminal.report(flags, published, ({ file }) => `Published as ${file}. Commit it to share it.`);
    });

  define(
    'fold <id>',
    'write its answer into a pack',
    'fold refunded-orders --as rule --into shop/default --paths "orders/**"',
  )
    .addOption(new Option('--as <kind>', 'what it becomes').choices(foldKindSchema.options).makeOptionMandatory())
    .requiredOption('--into <pack>', INTO)
    .option('--title <text>', 'its title (default: the decision, else the question)')
    .option('--gate-id <id>', "the gate's or toggle's id, or the rule's file name (default: from the title)")
    .option('--paths <glob>', 'rule: the files that it is about; may be repeated', repeated)
    .option('--text <text>', 'rule: its text (default: the answer)')
    .option('--command <command>', 'gate: what runs in each repository')
    .option('--from-level <rung>', 'gate: its rung (default: the first)')
    .option('--values <a,b>', 'toggle: its values (default: the options)', commaList)
    .option(
      '--impact <value=text>',
      "toggle: a value's consequence (default: the option's description); may be repeated",
      pair,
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
    .action(async (id: string, flags: JsonFlag & { neededBy?: string[] }) => {
      const deferred = await terminal.call(deferConsultation, { ...flags, id, needed_by: flags.neededBy });
      terminal.report(
        flags,
        deferred,
        ({ task, needed_by }) =>
          `Added ${task.id} to the board.${needed_by.length > 0 ? ` Waiting for it: ${listOf(needed_by)}.` : ''}`,
      );
    });
}
