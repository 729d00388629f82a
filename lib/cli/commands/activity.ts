import type { Command } from 'commander';
import { example } from '@/lib/cli/define';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import { listActivity } from '@/lib/operations/activity/list';
import { listShortcuts } from '@/lib/operations/activity/shortcuts';
import type { OutputOf } from '@/lib/operations/operation';
import { signatureOf } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { DAY_MS } from '@/lib/system/limits';
import { plural } from '@/lib/system/words';
import { paint, plain } from '@/lib/text/format';

type Flags = JsonFlag & { shortcuts?: boolean } & Partial<
    Record<'person' | 'task' | 'kind' | 'limit' | 'before' | 'page', string>
  >;

const STATES = {
  stands: paint('yellow', 'stands '),
  unknown: paint('yellow', 'unknown'),
  ended: paint('dim', 'ended  '),
};

export function register(program: Command, terminal: Terminal): void {
  program
    .command('activity')
    .description('show who did what, newest first')
    .option('--shortcuts', 'list lowered rungs, waivers, values with no reason and forced actions')
    .option('--person <name>', "only this person's")
    .option('--task <id>', "only this task's")
    .option('--kind <kind>', 'only this kind, such as toggles; with --shortcuts, such as waiver')
    .option('--limit <count>', 'how many to show (default: 50)')
    .option('--before <id>', 'continue the trail below this entry')
    .option('--page <number>', 'a later page of the shortcuts')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck activity --task SHOP-4', 'deck activity --shortcuts --person Ada'))
    .action(async (flags: Flags) => {
      const { shortcuts, json: _, ...filter } = flags;
      if (shortcuts ? filter.before : filter.page) {
        throw new DeckError(
          'invalid_input',
          'That flag pages the other list.',
          'Use --before for the trail, and --page with --shortcuts.',
        );
      }
      if (!shortcuts) return terminal.report(flags, await terminal.call(listActivity, filter), renderTrail);
      const answer = await terminal.call(listShortcuts, filter);
      terminal.report(flags, answer, renderShortcuts);
      terminal.warn(answer.problems);
      terminal.failIf(answer.problems.length > 0);
    });
}

/** People's text stays on its own line, and cannot pass for another row. */
function entryLines(lead: string, width: number, text: string, below: (string | null)[]): string[] {
  const notes = below.flatMap((line) => (line ? [`${' '.repeat(width + 2)}${paint('dim', plain(line))}`] : []));
  return [`${lead}  ${plain(text)}`, ...notes];
}

function renderTrail({ entries, next }: OutputOf<typeof listActivity>): string[] {
  if (entries.length === 0) return ['No activity is recorded that matches.'];
  const rows = entries.flatMap(({ at, actor, role, text, reason, note, forced }) => {
    const time = `${at.slice(0, 16).replace('T', ' ')} UTC`;
    return entryLines(
      paint('dim', time),
      time.length,
      `${signatureOf({ name: actor, role })} ${text}${forced ? ' Forced.' : ''}`,
      [reason && `Reason: ${reason}`, note],
    );
  });
  return [...rows, ...(next ? ['', `For older ones, add --before ${next}.`] : [])];
}

function renderShortcuts({ shortcuts, total, page, limit, problems }: OutputOf<typeof listShortcuts>): string[] {
  const rows = shortcuts.flatMap(({ state, text, reason, owner, at, note }) => {
    const age = at ? plural(Math.max(0, Math.floor((Date.now() - Date.parse(at)) / DAY_MS)), 'day') : 'unknown';
    const why = reason ? `Reason: ${reason}` : 'No reason was given.';
    return entryLines(STATES[state], 'unknown'.length, text, [
      `Owner: ${owner ?? 'unknown'}. Age: ${age}. ${why}`,
      note,
    ]);
  });
  if (problems.length > 0) rows.push('This list is incomplete: a file could not be read.');
  if (page * limit < total) rows.push('', `There are ${total} in all. For more, add --page ${page + 1}.`);
  return rows.length > 0 ? rows : ['No shortcut is recorded that matches.'];
}
