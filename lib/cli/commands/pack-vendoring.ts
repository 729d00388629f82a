import type { Command } from 'commander';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import type { OutputOf } from '@/lib/operations/operation';
import { addToPack, packSources, updatePack } from '@/lib/operations/packs/vendoring';
import { listOf, plural } from '@/lib/system/words';
import { collectNames, columns, example, paint } from '@/lib/text/format';

interface Flags extends JsonFlag {
  into?: string;
  force?: boolean;
  yes?: boolean;
  timeout?: number;
}

const INTO = ['--into <dir>', "the pack's folder; the current one by default"] as const;
const TIMEOUT = ['--timeout <seconds>', 'how long to wait for a source; 120 by default', Number] as const;

export function registerVendoring(pack: Command, terminal: Terminal): void {
  pack
    .command('sources')
    .description('list the sources that have a name, or what a pack has vendored')
    .option('--vendored', 'list what the pack has taken')
    .option(...INTO)
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck pack sources', 'deck pack sources --vendored --into _repos/orders'))
    .action(async (flags: Flags & { vendored?: boolean }) => {
      terminal.report(flags, await terminal.call(packSources, flags), renderSources);
    });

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
    .action(async (source: string, flags: Flags & { withHooks?: boolean }) => {
      const answer = await terminal.call(addToPack, { ...flags, source, with_hooks: flags.withHooks });
      terminal.report(flags, answer, renderAdded);
    });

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
    .action(async (artifact: string | undefined, flags: Flags) => {
      const answer = await terminal.call(updatePack, { ...flags, artifact });
      terminal.report(flags, answer, renderUpdated);
      terminal.failIf(!answer.ok);
    });
}

const NOTHING_VENDORED = 'This pack has vendored nothing. "deck pack add" copies from a source.';
const short = (commit: string | null): string => commit?.slice(0, 10) ?? '';
const leftOut = (files: readonly string[]): string[] => files.map((file) => `      not copied: ${file}`);

function renderSources({ known = [], vendored }: OutputOf<typeof packSources>): string[] {
  if (vendored) {
    const rows = vendored.map(({ path, source, ref, commit }) => [path, source, ref, paint('dim', short(commit))]);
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
    `From ${paint('bold', source)} at ${short(commit)}, into ${pack}:`,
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
    applied ? `Taken at ${short(source_commit)}.` : meaning,
  ]);
  return columns(rows).flatMap((line, index) => {
    const { why, applied, left_out = [] } = artifacts[index] ?? {};
    return [line, ...(why ? [`      ${why}`] : []), ...leftOut(applied ? left_out : [])];
  });
}
