import { existsSync } from 'node:fs';
import path from 'node:path';
import pMap from 'p-map';
import * as z from 'zod';
import type { Variables } from '@/lib/system/environment';
import { ancestorsOf } from '@/lib/system/files';
import { git } from '@/lib/system/git';
import { unique } from '@/lib/system/words';
import { findCheckout } from './find-checkout';
import { mountedFiles } from './mounted-files';
import type { Workspace } from './workspace';

const INSTRUCTION_FILES = [
  'CLAUDE.md',
  'CLAUDE.local.md',
  'AGENTS.md',
  '.cursor/rules',
  '.clinerules',
  '.github/copilot-instructions.md',
];

export const instructionFileSchema = z.object({ file: z.string(), git: z.enum(['tracked', 'untracked', 'unknown']) });
type InstructionFile = z.infer<typeof instructionFileSchema>;

/** Agent instructions that deck did not place: above the root, in it, and in each repository. */
export function unmanagedInstructions(
  { root, stateDir, repos, declared }: Pick<Workspace, 'root' | 'stateDir' | 'repos' | 'declared'>,
  vars: Variables,
): Promise<InstructionFile[]> {
  const dirs = unique([...ancestorsOf(root).reverse(), ...[...repos.values()].flatMap(({ dir }) => dir ?? [])]);
  const placed = mountedFiles({ root, stateDir });
  const files = dirs
    .flatMap((dir) => (declared.instruction_files ?? INSTRUCTION_FILES).map((name) => path.join(dir, name)))
    .filter((file) => existsSync(file) && !placed.has(file));
  return pMap(files, async (file) => ({ file, git: await trackingOf(file, vars) }), { concurrency: 8 });
}

async function trackingOf(file: string, vars: Variables): Promise<InstructionFile['git']> {
  const cwd = path.dirname(file);
  if (!findCheckout(cwd)) return 'untracked';
  return git(['--literal-pathspecs', 'ls-files', '--', path.basename(file)], { cwd, vars }).then(
    (listed) => (listed ? 'tracked' : 'untracked'),
    () => 'unknown',
  );
}
