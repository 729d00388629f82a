import type { Command } from 'commander';
import type { Terminal } from '@/lib/cli/terminal';

interface CommandModule {
  /** The top-level commands that it registers. */
  names: readonly string[];
  load(): Promise<{ register(program: Command, terminal: Terminal): void }>;
}

/** In the order of `deck --help`. */
export const COMMANDS: readonly CommandModule[] = [
  { names: ['impact', 'order'], load: () => import('./graph') },
  { names: ['serve', 'sign-in'], load: () => import('./serve') },
  { names: ['token'], load: () => import('./token') },
];
