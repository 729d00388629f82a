import type { Command } from 'commander';
import { example, subcommandDefiner } from '@/lib/cli/define';
import { renderFiles } from '@/lib/cli/file-changes';
import type { Terminal } from '@/lib/cli/terminal';
import { listSchemas, showSchema, writeSchemas } from '@/lib/operations/setup/json-schemas';
import { columns, paint } from '@/lib/text/format';

export function register(program: Command, terminal: Terminal): void {
  const schema = program
    .command('schema')
    .description("JSON Schemas, so that editors complete and check deck's files")
    .addHelpText('after', example('deck schema write'));

  const define = subcommandDefiner(schema);
  define('list', 'list the kinds of file', 'list').action(
    terminal.run(listSchemas, (kinds) =>
      columns(kinds.map(({ name, title, files }) => [name, title, paint('dim', files.join(', '))])),
    ),
  );

  schema
    .command('show')
    .description('print one schema')
    .argument('<name>', 'a kind of file')
    .option('--json', 'print JSON, as it does anyway')
    .addHelpText('after', example('deck schema show gates'))
    .action(async (name: string) => terminal.print(JSON.stringify(await terminal.call(showSchema, { name }), null, 2)));

  schema
    .command('write')
    .description('point each YAML file at a copy of its schema, and refresh the copies')
    .argument('[dir]', "one pack's folder, in place of the whole workspace")
    .option('--check', 'write nothing, and exit 1 if anything is out of date')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck schema write', 'deck schema write --check'))
    .action(
      terminal.run(
        writeSchemas,
        ({ files, check }) => (files.length === 0 ? 'The schemas are up to date.' : renderFiles(files, check)),
        { failsIf: ({ check, files }) => check && files.length > 0 },
      ),
    );
}
