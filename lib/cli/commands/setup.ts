import path from 'node:path';
import type { Command } from 'commander';
import { collectNames, example } from '@/lib/cli/define';
import { renderFiles, renderNewRepository } from '@/lib/cli/file-changes';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import type { OutputOf } from '@/lib/operations/operation';
import type { importPythonState } from '@/lib/operations/setup/python-state';
import { importLayout, initWorkspace, setUpWorkspace } from '@/lib/operations/setup/setup';
import { formatProblem } from '@/lib/system/problems';
import { listOf, plural } from '@/lib/system/words';
import { columns, listSection, paint, plain, section, tableSection } from '@/lib/text/format';

const LAYOUTS = 'repo, submodules, npm, checkouts or packages';
const NEXT = 'Next: run "deck discover" to see the packages, edges and gates that the manifests show.';
const repositories = (count: number): string => plural(count, 'repository', 'repositories');

export function register(program: Command, terminal: Terminal): void {
  program
    .command('setup')
    .description('find the repositories, describe them in a collection, and select the workspace')
    .option('--root <dir>', 'the folder that holds the repositories (default: this one)')
    .option('--packs-root <dir>', "the team's collection, or a new folder for one")
    .option('--create-packs', 'scaffold a pack for each repository that has none')
    .option('--workspace <name>', "the workspace's name (default: the root's)")
    .option('--repos <names...>', 'take only these repositories', collectNames)
    .option('--from <layout>', `read only this layout: ${LAYOUTS}`)
    .option('--force', 'set up again, and merge what is found into the descriptor')
    .option('--dry-run', 'show what would be written')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck setup --packs-root ../shop-packs --create-packs'))
    .action(terminal.run(setUpWorkspace, renderSetup));

  program
    .command('init')
    .description('make this folder a workspace, with its state in .deck/')
    .option('--from [layout]', `import the repositories too: ${LAYOUTS} (default: detect)`)
    .option('--packs-root <dir>', 'a collection; its descriptor is pointed to, not copied')
    .option('--workspace <name>', "which of the collection's descriptors to use")
    .option('--force', 'overwrite the descriptor and the choices in .deck/')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck init --from', 'deck init --packs-root ../shop-packs --workspace shop'))
    .action(terminal.run(initWorkspace, renderInit));

  const importing = program
    .command('import')
    .description('derive the repositories from the layout on disk, or import the state of the earlier deck')
    .argument('[layout]', `${LAYOUTS} (default: detect)`)
    .option('--write', 'merge them into the descriptor')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck import submodules --write'))
    .action(terminal.run(importLayout, renderImport));
  registerImportState(importing, terminal);
}

function renderInit({ root, repos, files, descriptor }: OutputOf<typeof initWorkspace>): string[] {
  return [
    `The workspace is at ${paint('bold', root)}, with ${repositories(repos.length)}.`,
    ...renderFiles(files),
    '',
    repos.length === 0
      ? `Next: run "deck discover" to find the repositories, their edges and their gates, or list them in ${descriptor}.`
      : NEXT,
  ];
}

function renderImport({ layout, repos, kept, written, descriptor }: OutputOf<typeof importLayout>): string[] {
  const rows = repos.map(({ name, path, remote_id, change }) => [name, path, remote_id ?? '', paint('dim', change)]);
  const preview = descriptor
    ? `Add --write to merge this into ${descriptor}.`
    : 'Run "deck init --from" to start a descriptor with them.';
  const outcome = written ? `Merged into ${descriptor}.\n${NEXT}` : `Nothing was written. ${preview}`;
  return [
    `The ${layout} layout holds ${repositories(repos.length)}.`,
    ...columns(rows, '  '),
    ...section('Not in the layout, and kept', kept.length > 0 ? [`  ${listOf(kept, 20)}`] : []),
    '',
    repos.every(({ change }) => change === 'unchanged') ? 'The descriptor is up to date.' : outcome,
  ];
}

const TO_FILL_IN = {
  edges: 'Edges: those that no manifest shows, under "impacts".',
  targets: 'Targets: the hosts that gates may deploy to, if any.',
};
const TRACKING = {
  tracked: 'tracked by git',
  untracked: 'not tracked by git',
  unknown: 'git could not say if it is tracked',
};

function renderSetup(answer: OutputOf<typeof setUpWorkspace>): string[] {
  // A new pack is five files; its folder says as much.
  const files = answer.files.flatMap((each) => {
    if (each.file.endsWith('/.claude-plugin/plugin.json'))
      return { ...each, file: `${path.dirname(path.dirname(each.file))}/` };
    return path.basename(path.dirname(each.file)) === 'config' && each.file.includes('/_repos/') ? [] : each;
  });
  const withoutPack = [`  ${listOf(answer.without_pack, 20)}`, '  "deck setup --create-packs" scaffolds one for each.'];
  return [
    `${paint('bold', answer.workspace)} at ${answer.root} has ${repositories(answer.repos.length)}: ${listOf(answer.repos, 20)}.`,
    ...renderFiles(files, answer.dry_run),
    ...renderNewRepository(answer.new_repository),
    ...section('Without a pack', answer.without_pack.length > 0 ? withoutPack : []),
    ...tableSection(
      'Agent instructions that deck did not place, and leaves alone',
      answer.instruction_files.map(({ file, git }) => [file, paint('dim', TRACKING[git])]),
    ),
    ...section(
      'Only a person can fill in',
      answer.to_fill_in.flatMap(({ what, file }) => [`  ${TO_FILL_IN[what]}`, `    ${file}`]),
    ),
    '',
    answer.dry_run ? 'This was a dry run: nothing was written.' : NEXT,
  ];
}

function registerImportState(parent: Command, terminal: Terminal): void {
  parent
    .command('state')
    .description("bring the earlier deck's gate records, logs, metric samples and consultations into the records")
    .option('--write', 'import them; without this it previews')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck import state', 'deck import state --write'))
    .action(async (_: unknown, command: Command) => {
      const flags = command.optsWithGlobals<JsonFlag & { write?: boolean }>();
      const { importPythonState } = await import('@/lib/operations/setup/python-state');
      const answer = await terminal.call(importPythonState, { write: flags.write });
      terminal.report(flags, answer, renderImportedState);
      terminal.failIf(answer.problems.length > 0);
    });
}

function renderImportedState({
  state,
  server,
  written,
  tasks,
  problems,
  ...counts
}: OutputOf<typeof importPythonState>): string[] {
  const kinds = Object.entries({
    'Gate records': counts.runs,
    Logs: counts.logs,
    'Metric samples': counts.samples,
    Consultations: counts.consultations,
  }).filter(([, count]) => count.new + count.known > 0);
  if (kinds.length + problems.length === 0) return [`The earlier deck left no records in ${state}.`];
  const rows = kinds.map(([name, count]) => [
    name,
    `${count.new} ${written ? 'imported' : 'to import'}`,
    paint('dim', count.known > 0 ? `${count.known} imported before` : ''),
  ]);
  const into = server ? `the team server ${server}` : "this machine's records";
  const outcome = written
    ? `They are now in ${into}. The files are as they were.`
    : `Nothing was written. Add --write to bring them into ${into}.`;
  const history = [
    plain(`  ${listOf(tasks, 20)}`),
    '  Nothing says which code these gates ran on. For a verdict, run "deck gate run --task TASK".',
  ];
  return [
    `The earlier deck's records in ${state}:`,
    ...columns(rows, '  '),
    ...section('History only: no bundle counts these runs', tasks.length > 0 ? history : []),
    ...listSection('Cannot be read, and left out', problems.map(formatProblem).map(plain)),
    '',
    kinds.some(([, count]) => count.new > 0) ? outcome : 'There is nothing new to import.',
  ];
}
