import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import type { OutputOf } from '@/lib/operations/operation';
import { logIn, logOut, showLogin } from '@/lib/operations/team/login';
import { requireTeam } from '@/lib/operations/team/sync';
import { example, plain } from '@/lib/text/format';

export function register(program: Command, terminal: Terminal): void {
  program
    .command('login [url]')
    .description('connect this workspace to a team server; without a URL, say who you are there')
    .option('--personal', 'store a token with your own role, which any agent in this shell can then use')
    .option('--with-token', 'read a token from stdin, in place of approving in a browser')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck login https://deck.example.com', 'deck login'))
    .action(async (server: string | undefined, flags: JsonFlag & { personal?: boolean; withToken?: boolean }) => {
      terminal.isSettled = true;
      if (server === undefined && !flags.personal && !flags.withToken)
        return terminal.report(flags, await terminal.call(showLogin, {}), render);
      const address = server ?? requireTeam(terminal.context).address;
      const token = flags.withToken ? await text(process.stdin) : undefined;
      const onProgress = ({ step }: { step: string }): void => terminal.note(step);
      terminal.report(
        flags,
        await terminal.call(logIn, { server: address, personal: flags.personal, token }, { onProgress }),
        render,
      );
      if (terminal.context.env.vars.DECK_SERVER || terminal.context.env.vars.DECK_TOKEN)
        terminal.note('DECK_SERVER and DECK_TOKEN outrank this login while they are set.');
    });

  program
    .command('logout')
    .description("forget this workspace's login, and revoke its token")
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck logout'))
    .action(async (flags: JsonFlag) =>
      terminal.report(flags, await terminal.call(logOut, {}), ({ server }) =>
        server ? `Logged out of ${server}.` : 'This workspace has no login.',
      ),
    );
}

function render({ server, name, role, expires_at }: OutputOf<typeof showLogin>): string[] {
  return [
    plain(`${name} at ${server}, with the role ${role}${expires_at ? `, until ${expires_at.slice(0, 10)}` : ''}.`),
    ...(role === 'agent' ? ['Answer, approve and accept in the dashboard, or run "deck login --personal".'] : []),
  ];
}
