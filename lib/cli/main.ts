import { type Command, CommanderError } from 'commander';
import { followProxyVariables } from '@/lib/services/http/proxy';
import { explainSystemError, isDeckError } from '@/lib/system/errors';
import { expandFlagPrefixes } from './flag-prefixes';
import { prepareProcess } from './prepare-process';
import { createProgram } from './program';
import { describeRefusal } from './refusal';
import { Terminal } from './terminal';

const USAGE_ERROR = 2;

async function main(args: string[]): Promise<void> {
  prepareProcess();
  followProxyVariables(process.env);
  const terminal = new Terminal();
  let command: Command | undefined;
  try {
    const program = await createProgram(args, terminal);
    program.hook('preAction', (_, running) => {
      command = running;
    });
    await program.parseAsync(expandFlagPrefixes(program, args), { from: 'user' }).finally(() => terminal.finish());
  } catch (thrown) {
    const error = explainSystemError(thrown);
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : USAGE_ERROR;
    } else if (isDeckError(error)) {
      terminal.note(describeRefusal(error, command));
      process.exitCode = 1;
    } else {
      // Left to Node, the report would begin with the bundle's one endless line.
      terminal.note('deck ran into a fault of its own. Please report it with this:');
      console.error(error);
      process.exitCode = 1;
    }
  }
}

// Sets the exit code and lets the output drain; process.exit() would cut a long reply.
void main(process.argv.slice(2));
