import type { Command } from 'commander';
import { example, subcommandDefiner } from '@/lib/cli/define';
import type { Terminal } from '@/lib/cli/terminal';
import { ASIDE_STATES } from '@/lib/engine/hosting/clone-state';
import { type Collection, fetchCollection, setAsideEdits, showCollection } from '@/lib/operations/hosting/collection';
import { plural } from '@/lib/system/words';
import { plain, tableSection } from '@/lib/text/format';

const VERBS = [
  { name: 'status', operation: showCollection, help: 'say how the clone stands, and which edits wait' },
  { name: 'fetch', operation: fetchCollection, help: 'have the server fetch now, and push what waits' },
  { name: 'set-aside', operation: setAsideEdits, help: 'move what stops the clone to a branch; nothing is lost' },
];

export function register(program: Command, terminal: Terminal): void {
  const define = subcommandDefiner(
    program
      .command('collection')
      .description("look after a team server's clone of the collection")
      .addHelpText('after', example('deck collection status')),
  );
  for (const { name, operation, help } of VERBS) {
    define(name, help, name).action(
      terminal.run(operation, render, {
        page: () => '/settings/collection',
        failsIf: ({ trouble }) => trouble !== null,
      }),
    );
  }
}

function render({ remote, branch, head, fetched_at, behind, trouble, waiting, aside }: Collection): string[] {
  const commits = waiting.map(({ commit, title, author }) => [commit.slice(0, 7), title, author].map(plain));
  const branches = aside.map((each) =>
    [ASIDE_STATES[each.state], each.title, each.pull?.url ?? each.branch].map(plain),
  );
  return [
    remote ? `The server follows ${branch} of ${remote}.` : 'The server follows no remote.',
    ...(head ? [`It is at ${head.commit.slice(0, 7)}: ${head.title}`] : []),
    fetched_at ? `It last fetched at ${fetched_at}.` : 'It has not fetched yet.',
    ...(behind > 0 ? [`${plural(behind, 'fetched commit is', 'fetched commits are')} not in force.`] : []),
    ...(trouble ? ['', trouble.message, `  ${trouble.next}`] : []),
  ]
    .map(plain)
    .concat(tableSection('In force, and not pushed', commits), tableSection('On a branch of their own', branches));
}
