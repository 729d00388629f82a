import { type Command, Option } from 'commander';
import { example } from '@/lib/cli/define';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import { createToken, DEFAULT_TOKEN_DAYS, listTokens, revokeToken } from '@/lib/operations/accounts/tokens';
import type { OutputOf } from '@/lib/operations/operation';
import { type Role, roleSchema } from '@/lib/operations/roles';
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
    .action(async (flags: JsonFlag & { name: string; role?: Role; for?: string; days: number }) => {
      terminal.report(flags, await terminal.call(createToken, flags), (created) => created.token);
    });

  token
    .command('list')
    .description("list your tokens, or as an admin everyone's, without their secrets")
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck token list'))
    .action(async (flags: JsonFlag) => terminal.report(flags, await terminal.call(listTokens, {}), renderTokens));

  token
    .command('revoke <token>')
    .description('end a token at once, by its id or name')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck token revoke pipeline'))
    .action(async (given: string, flags: JsonFlag) => {
      const revoked = await terminal.call(revokeToken, { token: given });
      terminal.report(flags, revoked, ({ id, name }) => `The token "${name}" (${id}) is revoked.`);
    });
}

function renderTokens({ tokens }: OutputOf<typeof listTokens>): string[] {
  if (tokens.length === 0) return ['No tokens yet. "deck token create --name NAME --role ROLE" makes one.'];
  return columns([
    headerRow('ID', 'NAME', 'ROLE', 'OWNER', 'STATUS', 'EXPIRES'),
    ...tokens.map((row) => [row.id, row.name, row.role, row.owner, row.status, row.expires_at.slice(0, 10)]),
  ]);
}
