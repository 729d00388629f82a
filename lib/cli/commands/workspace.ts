import type { Command } from 'commander';
import { commandDefiner } from '@/lib/cli/define';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import type { OutputOf } from '@/lib/operations/operation';
import {
  getDescriptorValue,
  listPaths,
  listRepos,
  listTargets,
  repoPath,
  showInfo,
  showRoot,
} from '@/lib/operations/workspace/lookups';
import { isDirectory } from '@/lib/system/files';
import { listOf } from '@/lib/system/words';
import { columns, paint } from '@/lib/text/format';

interface ReposFlags extends JsonFlag {
  verbose?: boolean;
  downstreamOnly?: boolean;
  buildableOnly?: boolean;
}

const tabbed = (...cells: unknown[]): string => cells.map((cell) => cell ?? '').join('\t');

export function register(program: Command, terminal: Terminal): void {
  const define = commandDefiner(program);

  define('root', 'print the workspace root', 'cd "$(deck root)"').action(async (flags: JsonFlag) => {
    const answer = await terminal.call(showRoot, {});
    terminal.report(flags, answer, () => answer.root);
    if (!flags.json) terminal.note(`from ${answer.source}`);
  });

  define('info', 'summarise the workspace', 'deck info').action(terminal.run(showInfo, renderInfo));

  define('repos', 'list the repositories', 'deck --scope checkout repos --verbose')
    .option('--verbose', 'add the path and the build target')
    .option('--downstream-only', 'only downstream repositories')
    .option('--buildable-only', 'only repositories that are not downstream')
    .action(async (flags: ReposFlags) => {
      const input = { downstream_only: flags.downstreamOnly, buildable_only: flags.buildableOnly };
      terminal.report(flags, await terminal.call(listRepos, input), (answer) =>
        answer.repos.map((repo) => (flags.verbose ? tabbed(repo.name, repo.path, repo.build_target) : repo.name)),
      );
    });

  define('path <repo>', "print a repository's folder", 'cd "$(deck path orders)"').action(
    terminal.run(repoPath, (answer) => answer.path),
  );

  define('get <key>', 'print a descriptor value by dotted key', 'deck get repos.schema.impacts.0').action(
    terminal.run(getDescriptorValue, ({ value }) => (typeof value === 'string' ? value : JSON.stringify(value))),
  );

  define('paths', 'list the named folders that gates may use', 'deck paths').action(
    terminal.run(listPaths, (answer) =>
      Object.entries(answer).map(([name, dir]) => tabbed(name, dir, ...(isDirectory(dir) ? [] : ['(missing)']))),
    ),
  );

  define('targets', 'list the hosts that gates may use', 'deck targets').action(
    terminal.run(listTargets, (answer) => answer.map(({ host, role, alias }) => tabbed(host, role, alias))),
  );
}

function renderInfo(answer: OutputOf<typeof showInfo>): string[] {
  const list = (names: string[]): string => listOf(names, 12) || paint('dim', 'none');
  const each = (label: string, lines: string[]): string[][] =>
    (lines.length > 0 ? lines : [list([])]).map((line, index) => [index === 0 ? label : '', line]);
  return columns([
    ...(answer.name ? [['Workspace', answer.name]] : []),
    ['Root', `${answer.root} ${paint('dim', `(from ${answer.source})`)}`],
    ['Descriptor', answer.descriptor ? answer.descriptor_file : 'none: run "deck setup" or "deck init"'],
    ['State', answer.state],
    ['Records', answer.records],
    ['Repositories', list(answer.repos)],
    ['Scopes', list(answer.scopes.map((name) => (name === answer.scope ? `${name} (active)` : name)))],
    ['Targets', list(answer.targets.map(({ host }) => String(host)))],
    ...each('Collections', answer.packs_roots),
    ...each('Packs', answer.packs),
  ]);
}
