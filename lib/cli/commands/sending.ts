import { type Command, InvalidArgumentError } from 'commander';
import type { JsonFlag } from '@/lib/cli/terminal';
import { LIMITS } from '@/lib/system/limits';

export interface SendingFlags extends JsonFlag {
  budget?: number;
  showPrompt?: boolean;
  yes?: boolean;
}

export function parseAmount(text: string): number {
  if (!/^(\d+(\.\d*)?|\.\d+)$/.test(text)) throw new InvalidArgumentError('Use a number, such as 1.50.');
  return Number(text);
}

/** The flags of every command that calls a model. */
export const sending = (command: Command): Command =>
  command
    .option(
      '--budget <dollars>',
      `the cap for each call, where it can be enforced (default: ${LIMITS.advisorDollars.toFixed(2)})`,
      parseAmount,
    )
    .option('--show-prompt', 'print what would be sent, and send nothing')
    .option('--yes', 'confirm the call, where ai_assist is "ask"');

export const sendingOf = ({
  budget,
  showPrompt,
  yes,
}: SendingFlags): { budget: number | undefined; show_prompt: boolean | undefined; yes: boolean | undefined } => ({
  budget,
  show_prompt: showPrompt,
  yes,
});
