import type { Command } from 'commander';
import { collectNames, example } from '@/lib/cli/define';
import { renderFiles } from '@/lib/cli/file-changes';
import type { Terminal } from '@/lib/cli/terminal';
import type { OutputOf } from '@/lib/operations/operation';
import { countTaken, discover } from '@/lib/operations/setup/discover';
import { formatProblem } from '@/lib/system/problems';
import { listOf, unique } from '@/lib/system/words';
import { listSection, paint, plain, section, tableSection } from '@/lib/text/format';

type Answer = OutputOf<typeof discover>;

export function register(program: Command, terminal: Terminal): void {
  program
    .command('discover')
    .description('find the units, edges, packs and gates that the manifests show')
    .option('--write', 'write them; without this it previews')
    .option('--only <items...>', 'take only these: ids, or units, edges, packs, gates and choices', collectNames)
    .option('--with <items...>', 'also take these, which are only offered', collectNames)
    .option('--without <items...>', 'leave these out', collectNames)
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck discover', 'deck discover --write --without gate:npm-lint'))
    .action(terminal.run(discover, render, { failsIf: ({ problems }) => problems.length > 0 }));
}

function render(answer: Answer): string[] {
  const { units, edges, packs, gates, choices, problems, unread, written } = answer;
  const table = <Item extends { taken: boolean; why: string }>(
    title: string,
    items: readonly Item[],
    cells: (item: Item) => string[],
  ): string[] =>
    tableSection(
      title,
      items.filter(({ taken }) => taken).map((item) => [...cells(item).map(plain), paint('dim', plain(item.why))]),
    );
  const replaced = unique(units.flatMap(({ taken, replaces }) => (taken && replaces) || []));
  const left = [...units, ...edges, ...packs, ...gates, ...choices].filter(({ taken }) => !taken);
  const counts = countTaken(answer);
  const isComplete = problems.length + unread.length === 0;
  const nothing =
    left.length > 0 || !isComplete ? 'There is nothing to write.' : 'The workspace has all that the manifests show.';
  return [
    counts.length > 0
      ? `${written ? 'Added' : 'The manifests show what the workspace lacks:'} ${listOf(counts)}.`
      : nothing,
    ...table('Units', units, ({ name, path }) => [name, path]),
    ...(replaced.length > 0 ? [`  The packages take the place of ${listOf(replaced)}.`] : []),
    ...table('Edges', edges, ({ from, to, couple, replace }) => [
      `${from} ${couple ? '↔' : '→'} ${to}${replace ? ', in place of their edge' : ''}`,
    ]),
    ...table('Packs', packs, ({ name }) => [name]),
    ...section('Gates', gates.filter(({ taken }) => taken).flatMap(renderGate)),
    ...table('Choices', choices, ({ key, repo, value, before }) => [
      repo === null ? `${key}: ${before} → ${value}` : `${repo} is ${key}, for it has no command`,
    ]),
    ...tableSection(
      'Left out; "--with ID" takes one',
      left.map((item) => [plain(item.id), 'command' in item ? plain(item.command) : '', paint('dim', plain(item.why))]),
    ),
    ...listSection('Cannot be read', problems.map(formatProblem).map(plain)),
    ...section('Not on this machine, so not read', unread.length > 0 ? [`  ${listOf(unread, 20)}`] : []),
    ...(answer.files.length > 0 ? ['', ...renderOutcome(answer)] : []),
  ];
}

function renderGate({ gate, from_level, command, repos, once, exists }: Answer['gates'][number]): string[] {
  const where = `${exists ? 'now also ' : ''}${once ? 'once, for' : 'in'} ${repos.join(', ')}`;
  return [`  ${paint('bold', gate)} (${from_level})  ${plain(command)}`, paint('dim', `    ${plain(where)}`)];
}

function renderOutcome({ files, written, commit_command }: Answer): string[] {
  // The rest of a new pack is empty.
  const shown = files.filter(({ file, change }) => change !== 'created' || /\/(gates|choices)\.yaml$/.test(file));
  if (!written) return [...renderFiles(shown, true), '', 'Nothing was written. Add --write to write it.'];
  return [
    ...renderFiles(shown),
    '',
    ...(commit_command ? ["Commit the collection, which makes this the team's policy:", `  ${commit_command}`] : []),
    'Next: run "deck doctor", and then "deck gate run".',
  ];
}
