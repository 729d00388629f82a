import path from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { actorFor } from '@/lib/cli/actor';
import { commandDefiner, example } from '@/lib/cli/define';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import { LOG_LEVELS } from '@/lib/engine/hosting/settings';
import { locateGuidedSetup } from '@/lib/engine/setup/setup';
import { GUIDED_SETUP_SOURCE } from '@/lib/engine/workspace/selection';
import { signInLink } from '@/lib/operations/accounts/links';
import { startServer } from '@/lib/server/serve';
import { DeckError } from '@/lib/system/errors';
import { isInside, writeText } from '@/lib/system/files';
import { LIMITS } from '@/lib/system/limits';
import { runningAddress } from '@/lib/system/server-address';
import { paint } from '@/lib/text/format';

const LINK_TERMS = `works once, for ${LIMITS.signInLinkMinutes} minutes`;

interface ServeFlags {
  port: number;
  host: string;
  publicUrl?: string;
  keepLogs?: string;
  log?: string;
  setup?: boolean;
}

export function register(program: Command, terminal: Terminal): void {
  program
    .command('serve')
    .description('serve the dashboard and the API, and print a link that signs you in')
    .option('--port <port>', 'the port to listen on; 0 takes a free one', parsePort, 3000)
    .option('--host <host>', 'the address to listen on', parseHost, '127.0.0.1')
    .option('--setup', 'offer the guided set-up for this folder, although another workspace is selected')
    .option('--public-url <url>', 'the address that people use, behind a proxy ($DECK_PUBLIC_URL)')
    .option(
      '--keep-logs <days>',
      "remove gates' logs and test reports after this many days; never by default ($DECK_KEEP_LOGS)",
    )
    .option('--log <level>', `${LOG_LEVELS.join(', ')}; a team server logs every request by default ($DECK_SERVER_LOG)`)
    .addHelpText('after', example('deck serve --port 4000', 'deck serve --collection /srv/deck/packs --workspace shop'))
    .action((flags: ServeFlags) => serve(terminal, flags));

  const define = commandDefiner(program);
  define('sign-in', 'print a new sign-in link for the running dashboard', 'deck sign-in').action(
    async (flags: JsonFlag) => {
      const { root, stateDir, hosted } = terminal.context.knowledge.location;
      const address = runningAddress(stateDir);
      if (!address) {
        const next = hosted
          ? 'Give the --state that the server runs with, or start one with "deck serve".'
          : 'Run this in the folder that the server named when it started, or start one with "deck serve".';
        throw new DeckError('unavailable', `No dashboard is serving ${root}.`, next);
      }
      terminal.report(flags, await terminal.call(signInLink, { address }), ({ url }) => url);
      if (!flags.json) terminal.note(`This link ${LINK_TERMS}.`);
    },
  );
}

async function serve(
  terminal: Terminal,
  { publicUrl, keepLogs, log, setup = false, ...listen }: ServeFlags,
): Promise<void> {
  const newWorkspace = await locateGuidedSetup(terminal.context.env, setup);
  if (newWorkspace) {
    await writeText(path.join(newWorkspace.stateDir, '.gitignore'), '*\n');
    terminal.pin(newWorkspace);
  }
  const { env, knowledge } = terminal.context;
  // A mistyped scope would spoil every page.
  if (env.scope) void knowledge.workspace;
  // These stay installed: under `npm start`, one Ctrl-C arrives twice.
  const stopAsked = new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));
  const given = Object.entries({ DECK_PUBLIC_URL: publicUrl, DECK_KEEP_LOGS: keepLogs, DECK_SERVER_LOG: log });
  const vars = { ...env.vars, ...Object.fromEntries(given.filter(([, value]) => value !== undefined)) };
  const server = await startServer({ ...env, vars }, listen);
  try {
    // A service's output is kept, and read by people whom an admin's link is not for.
    const isService = knowledge.location.hosted && vars.DECK_PUBLIC_URL && !process.stdout.isTTY;
    if (isService) terminal.note('For a link that signs you in, run "deck sign-in" on this host.');
    else if (actorFor(signInLink.name, terminal.context).role === 'agent')
      terminal.print([
        `deck is serving ${knowledge.location.root} at ${server.address}`,
        'A coding agent gets no link that signs in. A person runs "deck sign-in" in that folder, in a terminal of their own.',
      ]);
    else await printSignInLink(terminal, server.address);
    await stopAsked;
  } finally {
    await server.stop();
  }
}

async function printSignInLink(terminal: Terminal, address: string): Promise<void> {
  const { root, hosted, source, selection } = terminal.context.knowledge.location;
  const link = await terminal.call(signInLink, { address });
  const where = hosted ? 'with the same --collection and --state' : 'in that folder';
  terminal.print([
    `deck is serving ${root} at ${address}`,
    ...(source === GUIDED_SETUP_SOURCE ? ['This folder is new to deck, so the link opens a guided set-up.'] : []),
    ...(selection && !isInside(root, process.cwd())
      ? ['That is the selected workspace. To set up this folder, add --setup.']
      : []),
    '',
    `Sign in with this link, which ${LINK_TERMS}:`,
    `  ${paint('cyan', link.url)}`,
    '',
    paint('dim', `"deck sign-in" ${where} prints another. Ctrl-C stops the server.`),
  ]);
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('A port is a number from 0 to 65535.');
}

/** Node would take an empty host to mean every interface. */
function parseHost(text: string): string {
  if (text.trim()) return text.trim();
  throw new InvalidArgumentError('Name an address, such as 127.0.0.1.');
}
