import path from 'node:path';
import type { Command } from 'commander';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import type { OutputOf } from '@/lib/operations/operation';
import type { adoptInstructions } from '@/lib/operations/packs/adopt';
import { formatProblem } from '@/lib/system/problems';
import { plural } from '@/lib/system/words';
import { collectNames, example, paint, plain, section } from '@/lib/text/format';

type Answer = OutputOf<typeof adoptInstructions>;

export function registerAdopt(pack: Command, terminal: Terminal): void {
  pack
    .command('adopt')
    .description("copy CLAUDE.md, AGENTS.md and editors' rules into packs; the originals stay")
    .argument('[paths...]', 'files, or folders to look in (default: the whole workspace)')
    .option('--repos <names...>', 'look only in these repositories', collectNames)
    .option('--into <pack>', "one pack for all, in place of each repository's own")
    .option('--yes', 'write the rules; without this it previews')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck pack adopt', 'deck pack adopt --repos orders --yes'))
    .action(async (paths: string[], flags: JsonFlag & { repos?: string[]; into?: string; yes?: boolean }) => {
      const { adoptInstructions } = await import('@/lib/operations/packs/adopt');
      const answer = await terminal.call(adoptInstructions, { ...flags, paths });
      terminal.report(flags, answer, render);
      terminal.failIf(answer.problems.length > 0 || answer.items.some(({ state }) => state === 'taken'));
    });
}

function render({ root, written, items, files, problems }: Answer): string[] {
  if (items.length + problems.length === 0) return ['No instruction file was found.'];
  const short = (file: string): string => plain(path.relative(root, file));
  const lines = (wanted: Answer['items'][number]['state']): string[] =>
    items
      .filter(({ state }) => state === wanted)
      .flatMap(({ source, file, paths, note }) => {
        if (!file) return `  ${short(source)}  ${paint('dim', plain(note ?? ''))}`;
        const loads = paths.length > 0 ? `for ${paths.join(', ')}` : 'always loaded';
        const head = `  ${short(source)} → ${short(file)}  ${paint('dim', plain(loads))}`;
        return note ? [head, `    ${paint('yellow', plain(note))}`] : head;
      });
  const count = items.filter(({ state }) => state === 'new').length;
  const scaffolded = files.filter(({ file }) => file.endsWith('/.claude-plugin/plugin.json'));
  const outcome = written
    ? `Wrote ${plural(count, 'rule')}. The originals are untouched: remove them once the team mounts these, or agents read both.`
    : `Nothing was written. Add --yes to write ${plural(count, 'rule')}.`;
  return [
    ...section(written ? 'Adopted' : 'To adopt', lines('new')),
    ...section(
      'New packs',
      scaffolded.map(({ file }) => `  ${short(path.dirname(path.dirname(file)))}`),
    ),
    ...section('Already in a pack', lines('present')),
    ...section('Not overwritten', lines('taken')),
    ...section('Left out', lines('skipped')),
    ...section(
      'Problems',
      problems.map((problem) => plain(`  ${formatProblem(problem)}`)),
    ),
    '',
    count > 0 ? outcome : 'There is nothing to write.',
  ].slice(1);
}
