import path from 'node:path';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import type { Variables } from '@/lib/system/environment';
import { realPath } from '@/lib/system/files';
import { git } from '@/lib/system/git';

export interface Author {
  name: string;
  at: string;
}

/** Who last committed each line, by its number. A line is absent where git does not know. */
export async function authorsOf(given: string, vars: Variables): Promise<Map<number, Author>> {
  const file = realPath(given);
  const options = { cwd: path.dirname(file), vars };
  if (!findCheckout(options.cwd)) return new Map();
  const [blame, shallow] = await Promise.all([
    git(['blame', '--line-porcelain', '-w', '--', path.basename(file)], options),
    git(['rev-parse', '--is-shallow-repository'], options),
  ]).catch(() => ['', '']);
  const lines = (blame ?? '').split(/^\t.*\n/m).flatMap((block): [number, Author][] => {
    const [, commit = '', line, name, time] =
      /^\s*(\w+) \d+ (\d+).*\nauthor (.*)\n.*\nauthor-time (\d+)/.exec(block) ?? [];
    // The first commit of a shallow clone gets the credit for every older line.
    const isCutOff = shallow?.trim() === 'true' && /^boundary$/m.test(block);
    if (!name || /^0+$/.test(commit) || isCutOff) return [];
    return [[Number(line), { name, at: new Date(Number(time) * 1000).toISOString() }]];
  });
  return new Map(lines);
}
