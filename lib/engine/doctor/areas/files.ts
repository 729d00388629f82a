import { existsSync } from 'node:fs';
import path from 'node:path';
import { quote } from 'shlex';
import { type Area, type Exam, leaveToLaptops, workspaceOf } from '@/lib/engine/doctor/area';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { resolvePath } from '@/lib/system/environment';
import { isDirectory } from '@/lib/system/files';
import { git } from '@/lib/system/git';
import { plural } from '@/lib/system/words';

export const files: Area = {
  id: 'files',
  title: 'Files',
  async check(exam) {
    const { env, root, declared, descriptor, machine, overlaid, paths, hosted } = workspaceOf(exam);
    const required = declared.requires_files.length + declared.requires.length;
    const summary = `${plural(required, 'required file')}, ${plural(paths.size, 'named path')}`;
    if (hosted) {
      if (required + paths.size > 0) leaveToLaptops(exam, 'required files and named paths');
      return summary;
    }
    for (const key of ['requires_files', 'requires'] as const) {
      for (const [index, file] of declared[key].entries()) {
        if (existsSync(resolvePath(env, root, file))) continue;
        exam.report('problem', {
          message: `The required file ${file} does not exist.`,
          next: `Create it, or take it out of "${key}".`,
          source: descriptor.sourceOf([key, index]),
        });
      }
    }
    for (const [name, dir] of [...paths].filter(([, each]) => !isDirectory(each))) {
      exam.report('problem', {
        message: `The path "${name}" is ${dir}, which is not a folder.`,
        next: 'Put the folder there, or give its place on this machine under "paths" in machine.yaml.',
        source: (overlaid.includes('paths') ? machine : descriptor).sourceOf(['paths', name]),
      });
    }
    if (isDirectory(path.join(root, '.deck')) && findCheckout(root)) await checkStateInGit(exam, root);
    return summary;
  },
};

async function checkStateInGit({ knowledge, report }: Exam, root: string): Promise<void> {
  const options = { cwd: root, vars: knowledge.env.vars };
  if (await git(['ls-files', '--', '.deck/workspace.yaml'], options)) {
    report('problem', {
      message: 'git tracks .deck/workspace.yaml, which belongs to this machine.',
      next: 'Untrack it. A descriptor that the team shares belongs in the collection.',
      command: `git -C ${quote(root)} rm --cached --quiet .deck/workspace.yaml`,
      source: { file: path.join(root, '.deck', 'workspace.yaml') },
    });
  }
  if (await git(['check-ignore', '--no-index', '.deck/deck.db'], { ...options, answers: [1] })) return;
  report('warning', {
    message: 'git does not ignore .deck/, so logs and personal choices could be committed.',
    next: 'Have the folder ignore itself.',
    command: `printf '\\n*\\n' >> ${quote(path.join(root, '.deck', '.gitignore'))}`,
  });
}
