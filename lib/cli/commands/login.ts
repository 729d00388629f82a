import { text } from 'node:stream/consumers';
import { type Command, Option } from 'commander';
import { commandDefiner, example } from '@/lib/cli/define';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import type { OutputOf } from '@/lib/operations/operation';
import { logIn, logOut, showLogin } from '@/lib/operations/team/login';
import { requireTeam, syncRecords } from '@/lib/operations/team/outbox';
import { formatProblem } from '@/lib/system/problems';
import { plain } from '@/lib/text/format';

export function register(program: Command, terminal: Terminal): void {
  program
    .command('login [url]')
    .description('connect this workspace to a team server; without a URL, say who you are there')
    .option('--personal', 'store a token with your own role, which any agent in this shell can then use')
    .option('--with-token', 'read a token from stdin, in place of approving in a browser')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck login https://deck.example.com', 'deck login'))
    .action(async (server: string | undefined, flags: JsonFlag & { personal?: boolean; withToken?: boolean }) => {
      terminal.skipsOutbox = true;
      if (server === undefined && !flags.personal && !flags.withToken)
        return terminal.report(flags, await terminal.call(showLogin, {}), renderLogin);
      const address = server ?? requireTeam(terminal.context).address;
      const token = flags.withToken ? await text(process.stdin) : undefined;
      const onProgress = ({ step }: { step: string }): void => terminal.note(step);
      terminal.report(
        flags,
        await terminal.call(logIn, { server: address, personal: flags.personal, token }, { onProgress }),
        renderLogin,
      );
      if (terminal.context.env.vars.DECK_SERVER || terminal.context.env.vars.DECK_TOKEN)
        terminal.note('DECK_SERVER and DECK_TOKEN outrank this login while they are set.');
    });

  const define = commandDefiner(program);
  define('logout', "forget this workspace's login, and revoke its token", 'deck logout').action(
    terminal.run(logOut, ({ server }) => (server ? `Logged out of ${server}.` : 'This workspace has no login.')),
  );

  program
    .command('sync')
    .description('send the records that wait for the team server')
    .addOption(new Option('--retry', 'send again what the server refused').conflicts('discard'))
    .option('--discard', 'give up what the server refused; this machine keeps its own record')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck sync', 'deck sync --retry'))
    .action(async (flags: JsonFlag & { retry?: boolean; discard?: boolean }) => {
      const refused = flags.retry ? 'retry' : flags.discard ? 'discard' : 'keep';
      const synced = await terminal.call(syncRecords, { refused });
      terminal.report(flags, synced, renderSync);
      terminal.skipsOutbox = true;
      terminal.failIf(synced.waiting.length + synced.refused.length > 0);
    });
}

function renderLogin({ server, name, role, expires_at }: OutputOf<typeof showLogin>): string[] {
  return [
    plain(`${name} at ${server}, with the role ${role}${expires_at ? `, until ${expires_at.slice(0, 10)}` : ''}.`),
    ...(role === 'agent' ? ['Answer, approve and accept in the dashboard, or run "deck login --personal".'] : []),
  ];
}

function renderSync({ server, sent, waiting, problem, refused }: OutputOf<typeof syncRecords>): string[] {
  const lines = [
    ...sent.map((record) => `Sent ${record}.`),
    ...waiting.map(({ record }) => `Still waiting: ${record}.`),
    ...(problem ? [formatProblem(problem)] : []),
    ...refused.map(({ record, refusal }) => `Set aside: ${record}. ${refusal}`),
    ...(refused.length > 0
      ? ['Once the cause is mended, run "deck sync --retry". "deck sync --discard" gives them up.']
      : []),
  ];
  return lines.length > 0 ? lines.map(plain) : [`Nothing waits for ${server}.`];
}
