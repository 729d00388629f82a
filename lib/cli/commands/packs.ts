import path from 'node:path';
import type { Command } from 'commander';
import { collectNames, example, subcommandDefiner } from '@/lib/cli/define';
import { renderFiles, renderNewRepository } from '@/lib/cli/file-changes';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import type { OutputOf } from '@/lib/operations/operation';
import type { adoptInstructions } from '@/lib/operations/packs/adopt';
import { listPacks } from '@/lib/operations/packs/list';
import { newPack } from '@/lib/operations/packs/new';
import { reviewPacks, validatePack } from '@/lib/operations/packs/review';
import { addToPack, packSources, updatePack } from '@/lib/operations/packs/vendoring';
import { formatSource } from '@/lib/system/errors';
import { formatProblem, type Problem } from '@/lib/system/problems';
import { listOf, plural } from '@/lib/system/words';
import { columns, listSection, paint, plain, section, tableSection } from '@/lib/text/format';

type Packs = OutputOf<typeof listPacks>;

export function register(program: Command, terminal: Terminal): void {
  program
    .command('packs')
    .description('list the packs in merge order, and where they overlap')
    .option('--repo <name>', 'only the packs that apply to this repository')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck packs --repo orders'))
    .action(terminal.run(listPacks, renderPacks, { failsIf: ({ problems }) => problems.length > 0 }));

  const pack = program
    .command('pack')
    .description('write, check and review packs, and vendor into them')
    .addHelpText('after', example('deck pack new orders', 'deck pack review'));

  pack
    .command('new')
    .description('scaffold a pack')
    .argument('<name>', 'a repository, for ./_repos/NAME; or workspace/scope, for a layer under ./_workspaces')
    .option('--dir <dir>', "the pack's own folder, in place of that")
    .option('--description <text>', 'what the pack is for')
    .option('--from-workspace', "add a descriptor template with this workspace's team facts")
    .option('--scope <name>', 'load the pack only under this scope')
    .option('--force', 'fill in a folder that is not empty; only the template is overwritten')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck pack new orders', 'deck pack new shop/default --from-workspace --force'))
    .action(terminal.run(newPack, renderNewPack));

  pack
    .command('list')
    .description('list the loaded packs, with what each holds')
    .option('--json', 'print their folders as JSON')
    .addHelpText('after', example('deck pack list'))
    .action(async (flags: JsonFlag) => {
      const { packs, problems } = await terminal.call(listPacks, {});
      for (const problem of problems) terminal.note(`deck: warning: ${problem}`);
      const rows = packs.map((each) => [each.name, contentsOf(each), paint('dim', each.path)]);
      terminal.report(
        flags,
        packs.map((each) => each.path),
        () => (rows.length > 0 ? columns(rows) : NO_PACK),
      );
    });

  registerChecks(pack, terminal);
  registerVendoring(pack, terminal);
  registerAdopt(pack, terminal);
}

function renderNewPack(answer: OutputOf<typeof newPack>): string[] {
  return [
    `The pack ${paint('bold', answer.pack)} is at ${answer.path}.`,
    ...renderFiles(answer.files),
    ...renderNewRepository(answer.new_repository),
    ...listSection('Left out of the template', answer.left_out),
    '',
    'Next: write its first gate in config/gates.yaml, then run "deck packs" to see it load.',
  ];
}

function contentsOf({ gates, toggles, rules, skills, agents }: Packs['dormant'][number]): string {
  const counts = Object.entries({
    gate: gates.length,
    toggle: toggles.length,
    rule: rules,
    skill: skills,
    agent: agents,
  });
  return counts.flatMap(([kind, count]) => (count > 0 ? plural(count, kind) : [])).join(', ') || 'empty';
}

function renderPacks({ packs, dormant, overlaid, collisions, problems }: Packs): string[] {
  const rows = packs.map((pack, index) => [`${index + 1}.`, pack.name, contentsOf(pack), paint('dim', pack.path)]);
  const waiting = dormant.map((pack) => [pack.name, `scope ${pack.scope}`, contentsOf(pack), paint('dim', pack.path)]);
  const overlaps = (list: Packs['overlaid']): string[] =>
    columns(
      list.map((each) => [
        `${each.kind} ${each.id}`,
        each.packs.join(', then '),
        paint('dim', each.sources.map(formatSource).join(', ')),
      ]),
      '  ',
    );
  return [
    packs.length > 0 ? 'In merge order; a later pack is stronger.' : NO_PACK,
    ...columns(rows, '  '),
    ...tableSection('Waiting for a scope', waiting),
    ...section('Overridden', overlaps(overlaid)),
    ...section('Declared twice: rename one, or add "overrides: true" to the later', overlaps(collisions)),
    ...listSection('Problems', problems),
  ];
}

type Review = OutputOf<typeof reviewPacks>;

const NO_PACK = 'No pack is loaded. "deck setup --create-packs" scaffolds them.';

function registerChecks(pack: Command, terminal: Terminal): void {
  const define = subcommandDefiner(pack);
  define('validate', "check one pack's files", 'validate _repos/orders')
    .argument('[dir]', "the pack's folder; the current one by default")
    .action(terminal.run(validatePack, renderValidation, { failsIf: ({ valid }) => !valid }));

  define('review', 'show what each pack costs and has caught, and what may not earn its place', 'review').action(
    // Findings are advice. Only a file that keeps the packs from merging fails the command.
    terminal.run(reviewPacks, renderReview, { failsIf: ({ overlaid }) => overlaid === null }),
  );
}

function renderValidation({ pack, errors, warnings }: OutputOf<typeof validatePack>): string[] {
  return [
    `${pack}: ${plural(errors.length, 'error')}, ${plural(warnings.length, 'warning')}.`,
    ...errors.flatMap((problem) => renderFinding('error', problem)),
    ...warnings.flatMap((problem) => renderFinding('warning', problem)),
  ];
}

function renderFinding(label: string, { message, next, source }: Problem): string[] {
  const style = label === 'error' ? 'red' : label === 'hint' ? 'cyan' : 'yellow';
  const lines = [next, ...(source ? [paint('dim', formatSource(source))] : [])];
  return [`  ${paint(style, label)}: ${message}`, ...lines.map((line) => `    ${line}`)];
}

function historyCells({ runs, caught, blocked, mean_seconds }: Review['gate_history'][string]): string[] {
  if (runs === 0) return ['never ran', ''];
  const catches = `failed in ${caught - blocked} of ${plural(runs, 'run')}${blocked > 0 ? `, blocked in ${blocked}` : ''}`;
  return [catches, mean_seconds === null ? '' : `${mean_seconds.toFixed(1)} s a run`];
}

function renderReview({ packs, dormant, gate_history, runs_weighed, collisions, problems }: Review): string[] {
  const all = [...packs, ...dormant];
  const rows = all.map(({ id, position, always_on_chars, history, gates }) => [
    position === null ? `${id} (dormant)` : id,
    `${plural(always_on_chars, 'character')} always loaded`,
    ...(history ? historyCells(history) : [gates === null ? 'gates unreadable' : 'no gate of its own']),
  ]);
  const gates = Object.entries(gate_history).map(([id, past]) => [
    id,
    ...historyCells(past),
    past.skipped > 0 ? `skipped in ${past.skipped}` : '',
  ]);
  const findings = all.flatMap(({ id, findings: own }) =>
    section(
      id,
      own.flatMap((finding) => renderFinding(finding.level, finding)),
    ),
  );
  const faults = [
    ...problems.map(formatProblem),
    ...(collisions ?? []).map(({ kind, id }) => `The ${kind} ${id} is declared twice. "deck packs" shows where.`),
  ];
  return [
    ...(rows.length > 0 ? columns(rows) : [NO_PACK]),
    ...tableSection(`Gates, over the last ${plural(runs_weighed, 'run')}`, gates),
    ...listSection('Problems', faults),
    ...findings,
    ...(findings.length === 0 && rows.length > 0 ? ['', 'No findings.'] : []),
    ...(runs_weighed === 0 ? ['', 'No run is recorded, so no gate was judged by its history.'] : []),
  ];
}

type Adopted = OutputOf<typeof adoptInstructions>;

function registerAdopt(pack: Command, terminal: Terminal): void {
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
      terminal.report(flags, answer, renderAdopted);
      terminal.failIf(answer.problems.length > 0 || answer.items.some(({ state }) => state === 'taken'));
    });
}

function renderAdopted({ root, written, items, files, problems }: Adopted): string[] {
  if (items.length + problems.length === 0) return ['No instruction file was found.'];
  const short = (file: string): string => plain(path.relative(root, file));
  const lines = (wanted: Adopted['items'][number]['state']): string[] =>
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
    ...listSection('Problems', problems.map(formatProblem).map(plain)),
    '',
    count > 0 ? outcome : 'There is nothing to write.',
  ].slice(1);
}

const INTO = ['--into <dir>', "the pack's folder; the current one by default"] as const;
const TIMEOUT = ['--timeout <seconds>', 'how long to wait for a source; 120 by default', Number] as const;

function registerVendoring(pack: Command, terminal: Terminal): void {
  pack
    .command('sources')
    .description('list the sources that have a name, or what a pack has vendored')
    .option('--vendored', 'list what the pack has taken')
    .option(...INTO)
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck pack sources', 'deck pack sources --vendored --into _repos/orders'))
    .action(terminal.run(packSources, renderSources));

  pack
    .command('add')
    .description('copy skills, agents and rules from a source into a pack')
    .argument('<source>', 'OWNER/REPO on GitHub, a git URL, ./FOLDER, or a name from "deck pack sources"')
    .option(...INTO)
    .option('--skills <names...>', 'these skills', collectNames)
    .option('--agents <names...>', 'these agents', collectNames)
    .option('--rules <names...>', 'these rules', collectNames)
    .option('--all', 'every skill, agent and rule')
    .option('--with-hooks', 'also its hooks, which are code that an agent runs unasked')
    .option('--ref <ref>', 'a branch, tag or commit; the default branch otherwise')
    .option('--force', 'replace what the pack has under the same name')
    .option(...TIMEOUT)
    .option('--yes', 'write; without it, this is a preview')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck pack add foundations --all --yes', 'deck pack add OWNER/REPO --skills review'))
    .action(terminal.run(addToPack, renderAdded));

  pack
    .command('update')
    .description('compare what a pack vendored with its sources, and take their changes')
    .argument('[artifact]', 'a path, name or glob; all by default')
    .option(...INTO)
    .option('--check', 'write nothing, and exit 1 unless all is current')
    .option('--force', 'also take what was edited here too, and lose the edit')
    .option(...TIMEOUT)
    .option('--yes', 'write; without it, this is a preview')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck pack update --check', 'deck pack update review --yes'))
    .action(terminal.run(updatePack, renderUpdated, { failsIf: ({ ok }) => !ok }));
}

const NOTHING_VENDORED = 'This pack has vendored nothing. "deck pack add" copies from a source.';
const shortCommit = (commit: string | null): string => commit?.slice(0, 10) ?? '';
const leftOut = (files: readonly string[]): string[] => files.map((file) => `      not copied: ${file}`);

function renderSources({ known = [], vendored }: OutputOf<typeof packSources>): string[] {
  if (vendored) {
    const rows = vendored.map(({ path, source, ref, commit }) => [
      path,
      source,
      ref,
      paint('dim', shortCommit(commit)),
    ]);
    return rows.length > 0 ? columns(rows) : [NOTHING_VENDORED];
  }
  return [
    ...columns(known.map(({ name, source, description }) => [name, source, paint('dim', description ?? '')])),
    '',
    'deck vouches for no outside source. Name those that you trust under "known" in a pack\'s config/sources.yaml.',
  ];
}

function renderAdded({ pack, source, commit, applied, items, hooks_left_out }: OutputOf<typeof addToPack>): string[] {
  const verbs = applied
    ? { add: 'added', replace: 'replaced', keep: 'kept' }
    : { add: 'would add', replace: 'would replace', keep: 'kept' };
  const rows = items.map(({ action, path, files, executable }) => [
    paint(action === 'replace' ? 'yellow' : 'dim', verbs[action]),
    path,
    action === 'keep'
      ? 'the pack has it; --force replaces it'
      : [files > 1 && plural(files, 'file'), executable.length > 0 && `executable: ${listOf(executable)}`]
          .filter(Boolean)
          .join('; '),
  ]);
  const hasWork = items.some(({ action }) => action !== 'keep');
  return [
    `From ${paint('bold', source)} at ${shortCommit(commit)}, into ${pack}:`,
    ...columns(rows, '  ').flatMap((line, index) => [line, ...leftOut(items[index]?.left_out ?? [])]),
    '',
    ...(hooks_left_out ? ['It also has hooks. Read them before you add --with-hooks.'] : []),
    applied
      ? 'Agents will follow these files: read them before you commit.'
      : `Nothing was written.${hasWork ? ' Add --yes to copy.' : ''}`,
  ];
}

function renderUpdated({ artifacts }: OutputOf<typeof updatePack>): string[] {
  if (artifacts.length === 0) return [NOTHING_VENDORED];
  const rows = artifacts.map(({ state, applied, path, meaning, source_commit }) => [
    paint(
      applied || state === 'current' ? 'green' : state === 'unreachable' ? 'red' : 'yellow',
      applied ? 'updated' : state,
    ),
    path,
    applied ? `Taken at ${shortCommit(source_commit)}.` : meaning,
  ]);
  return columns(rows).flatMap((line, index) => {
    const { why, applied, left_out = [] } = artifacts[index] ?? {};
    return [line, ...(why ? [`      ${why}`] : []), ...leftOut(applied ? left_out : [])];
  });
}
