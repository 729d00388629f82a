import type { Command } from 'commander';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import type { OutputOf } from '@/lib/operations/operation';
import { reviewPacks, validatePack } from '@/lib/operations/packs/review';
import { formatSource } from '@/lib/system/errors';
import { formatProblem, type Problem } from '@/lib/system/problems';
import { plural } from '@/lib/system/words';
import { columns, example, paint, section } from '@/lib/text/format';

type Review = OutputOf<typeof reviewPacks>;

export const NO_PACK = 'No pack is loaded. "deck setup --create-packs" scaffolds them.';

export function registerChecks(pack: Command, terminal: Terminal): void {
  pack
    .command('validate')
    .description("check one pack's files")
    .argument('[dir]', "the pack's folder; the current one by default")
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck pack validate _repos/orders'))
    .action(async (dir: string | undefined, flags: JsonFlag) => {
      const answer = await terminal.call(validatePack, { dir });
      terminal.report(flags, answer, ({ errors, warnings }) => [
        `${answer.pack}: ${plural(errors.length, 'error')}, ${plural(warnings.length, 'warning')}.`,
        ...errors.flatMap((problem) => labelled('error', problem)),
        ...warnings.flatMap((problem) => labelled('warning', problem)),
      ]);
      terminal.failIf(!answer.valid);
    });

  pack
    .command('review')
    .description('show what each pack costs and has caught, and what may not earn its place')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck pack review'))
    .action(async (flags: JsonFlag) => {
      const answer = await terminal.call(reviewPacks, {});
      terminal.report(flags, answer, renderReview);
      // Findings are advice. Only a file that keeps the packs from merging fails the command.
      terminal.failIf(answer.overlaid === null);
    });
}

function labelled(label: string, { message, next, source }: Problem): string[] {
  const style = label === 'error' ? 'red' : label === 'hint' ? 'cyan' : 'yellow';
  const lines = [next, ...(source ? [paint('dim', formatSource(source))] : [])];
  return [`  ${paint(style, label)}: ${message}`, ...lines.map((line) => `    ${line}`)];
}

function pastOf({ runs, caught, blocked, mean_seconds }: Review['gate_history'][string]): string[] {
  if (runs === 0) return ['never ran', ''];
  const catches = `failed in ${caught - blocked} of ${plural(runs, 'run')}${blocked > 0 ? `, blocked in ${blocked}` : ''}`;
  return [catches, mean_seconds === null ? '' : `${mean_seconds.toFixed(1)} s a run`];
}

function renderReview({ packs, dormant, gate_history, runs_weighed, collisions, problems }: Review): string[] {
  const all = [...packs, ...dormant];
  const rows = all.map(({ id, position, always_on_chars, history, gates }) => [
    position === null ? `${id} (dormant)` : id,
    `${plural(always_on_chars, 'character')} always loaded`,
    ...(history ? pastOf(history) : [gates === null ? 'gates unreadable' : 'no gate of its own']),
  ]);
  const gates = Object.entries(gate_history).map(([id, past]) => [
    id,
    ...pastOf(past),
    past.skipped > 0 ? `skipped in ${past.skipped}` : '',
  ]);
  const findings = all.flatMap(({ id, findings: own }) =>
    section(
      id,
      own.flatMap((finding) => labelled(finding.level, finding)),
    ),
  );
  const faults = [
    ...problems.map(formatProblem),
    ...(collisions ?? []).map(({ kind, id }) => `The ${kind} ${id} is declared twice. "deck packs" shows where.`),
  ];
  return [
    ...(rows.length > 0 ? columns(rows) : [NO_PACK]),
    ...section(`Gates, over the last ${plural(runs_weighed, 'run')}`, columns(gates, '  ')),
    ...section(
      'Problems',
      faults.map((fault) => `  ${fault}`),
    ),
    ...findings,
    ...(findings.length === 0 && rows.length > 0 ? ['', 'No findings.'] : []),
    ...(runs_weighed === 0 ? ['', 'No run is recorded, so no gate was judged by its history.'] : []),
  ];
}
