import { type Command, Option } from 'commander';
import { example, subcommandDefiner } from '@/lib/cli/define';
import type { Terminal } from '@/lib/cli/terminal';
import { createToken, DEFAULT_TOKEN_DAYS, listTokens, revokeToken } from '@/lib/operations/accounts/tokens';
import type { OutputOf } from '@/lib/operations/operation';
import { roleSchema } from '@/lib/operations/roles';
import { columns, headerRow } from '@/lib/text/format';

export function register(program: Command, terminal: Terminal): void {
  const token = program
    .command('token')
    .description('create, list and revoke tokens for the API')
    .addHelpText('after', example('deck token create --name pipeline --role ci'));

  token
    .command('create')
    .description('print a new token; deck keeps only its hash, so it is shown this once')
    .requiredOption('--name <name>', 'who or what will use it')
    .addOption(new Option('--role <role>', "what it may do (default: its owner's role)").choices(roleSchema.options))
    .option('--for <person>', 'whose it is, by name or email (admins only; default: yours)')
    .option('--days <days>', 'how long it lasts', Number, DEFAULT_TOKEN_DAYS)
    .option('--json', 'print JSON')
    .addHelpText('after', example('DECK_TOKEN=$(deck token create --name pipeline --role ci)'))
    .action(terminal.run(createToken, (created) => created.token));

  const define = subcommandDefiner(token);
  define('list', "list your tokens, or as an admin everyone's, without their secrets", 'list').action(
    terminal.run(listTokens, renderTokens),
  );

  define('revoke <token>', 'end a token at once, by its id or name', 'revoke pipeline').action(
    terminal.run(revokeToken, ({ id, name }) => `The token "${name}" (${id}) is revoked.`),
  );
}

function renderTokens({ tokens }: OutputOf<typeof listTokens>): string[] {
  if (tokens.length === 0) return ['No tokens yet. "deck token create --name NAME --role ROLE" makes one.'];
  return columns([
    headerRow('ID', 'NAME', 'ROLE', 'OWNER', 'STATUS', 'EXPIRES'),
    ...tokens.map((row) => [row.id, row.name, row.role, row.owner, row.status, row.expires_at.slice(0, 10)]),
  ]);
}
