import type { Command } from 'commander';
import { example } from '@/lib/cli/define';
import type { Terminal } from '@/lib/cli/terminal';

export function register(program: Command, terminal: Terminal): void {
  program
    .command('mcp')
    .description("serve deck's tools to an agent, as an MCP server on stdin and stdout")
    .addHelpText('after', example('claude mcp add deck -- deck mcp'))
    .action(async () => {
      // The build makes this import a bundle of its own.
      const { serveStdio } = await import('@/lib/mcp/stdio');
      await serveStdio(terminal.context);
    });
}
