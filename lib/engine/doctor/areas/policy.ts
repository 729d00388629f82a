import { quote } from 'shlex';
import { policyFolders } from '@/lib/engine/change/policy-files';
import { type Area, type Fault, workspaceOf } from '@/lib/engine/doctor/area';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import type { Variables } from '@/lib/system/environment';
import { isDirectory } from '@/lib/system/files';
import { git } from '@/lib/system/git';
import { plural, unique } from '@/lib/system/words';

export const policy: Area = {
  id: 'policy',
  title: 'Policy',
  async check(exam) {
    const workspace = workspaceOf(exam);
    if (workspace.hosted) return "it is the server's clone";
    // A descriptor outside a collection is this machine's own, and git is told to ignore it.
    const folders = policyFolders(workspace).filter(({ key, dir }) => key !== 'descriptor' && isDirectory(dir));
    const dirs = unique(folders.map(({ dir }) => dir));
    const faults = (await Promise.all(dirs.map((dir) => outsideGit(dir, workspace.env.vars)))).flat();
    exam.report('warning', ...faults);
    return `${dirs.length - faults.length} of ${plural(dirs.length, 'folder')} of packs in git`;
  },
};

async function outsideGit(dir: string, vars: Variables): Promise<Fault[]> {
  const consequence = "so an edit of its gates cannot be held against the team's version";
  if (!findCheckout(dir)) {
    const commands = ['init', 'add --all', "commit -m 'Start the collection'"];
    const command = commands.map((each) => `git -C ${quote(dir)} ${each}`).join(' && ');
    return [{ message: `${dir} is not in git, ${consequence}.`, next: 'Put it under git, and commit it.', command }];
  }
  const run = (...args: string[]): Promise<string> => git(args, { cwd: dir, vars, answers: [1] });
  const hasCommit = (await run('rev-parse', '--quiet', '--verify', 'HEAD')) !== '';
  if (hasCommit && (await run('ls-tree', '--name-only', 'HEAD')) !== '') return [];
  return [
    {
      message: `Nothing in ${dir} is committed, ${consequence}.`,
      next: 'Commit it, and see that git does not ignore it.',
    },
  ];
}
