import path from 'node:path';
import { type Area, type Exam, leaveToLaptops, type PackExam, packsOf, workspaceOf } from '@/lib/engine/doctor/area';
import type { Pack } from '@/lib/engine/packs/load';
import { configFile } from '@/lib/engine/workspace/pack-detect';
import { isOnPath } from '@/lib/system/environment';
import { isFile, isInside, realPath } from '@/lib/system/files';
import { git } from '@/lib/system/git';
import { packagePath, VERSION } from '@/lib/system/package';
import { collectProblem } from '@/lib/system/problems';
import { listOf, unique } from '@/lib/system/words';
import { readYaml } from '@/lib/system/yaml-read';

const OWN_TOOLS = { git: 'to read checkouts', bash: 'to run gates' };
const OLDEST_GIT = { major: 2, minor: 38 };

export const tools: Area = {
  id: 'tools',
  title: 'Tools',
  checkPacks(exam) {
    // Without a workspace, `check` still looks for deck's own tools.
    const loaded = collectProblem([], () => packsOf(exam).packs) ?? [];
    if (loaded.every(({ detect }) => detect.prerequisites.length === 0)) return;
    if (workspaceOf(exam).hosted) leaveToLaptops(exam, "the packs' prerequisites");
    else for (const pack of loaded) checkPrerequisites(exam, pack);
  },
  async check(exam) {
    const { env } = exam.knowledge;
    const home = realPath(packagePath());
    if (!isFile(configFile(packagePath('packs', 'core'), 'toggles.core'))) {
      exam.report('problem', { message: `deck's own files are not all in ${home}.`, next: 'Install deck again.' });
    }
    for (const [name, use] of Object.entries(OWN_TOOLS).filter(([tool]) => !isOnPath(tool, env))) {
      exam.report('problem', {
        message: `${name} is not on PATH, and deck needs it ${use}.`,
        next: `Install ${name}.`,
      });
    }
    if (isOnPath('git', env)) await checkGit(exam);

    const { packs: loaded } = packsOf(exam);
    const packs = workspaceOf(exam).hosted ? [] : loaded;
    // An installed copy is no work in progress, wherever it lies.
    if (isInside(workspaceOf(exam).root, home) && !home.split(path.sep).includes('node_modules')) {
      exam.report('warning', {
        message: `The running deck lives in this workspace, at ${home}, so a change here can change its own judge.`,
        next: 'For a verdict that counts, run a deck that is installed elsewhere.',
      });
    }
    const wanted = packs.flatMap(({ detect }) => detect.prerequisites.map(({ name }) => name));
    return `deck ${VERSION}; looked for ${listOf(unique([...Object.keys(OWN_TOOLS), ...wanted]))}`;
  },
};

function checkPrerequisites({ knowledge: { env }, report }: PackExam, { name: pack, dir, detect }: Pack): void {
  for (const [index, { name, required }] of detect.prerequisites.entries()) {
    if (isOnPath(name, env)) continue;
    report(required ? 'problem' : 'warning', {
      message: `${name} is not on PATH, and the pack ${pack} ${required ? 'requires' : 'can use'} it.`,
      next: `Install ${name}, or take it out of "prerequisites".`,
      source: readYaml(configFile(dir, 'detect')).sourceOf(['prerequisites', index]),
    });
  }
}

async function checkGit({ knowledge: { env }, report }: Exam): Promise<void> {
  const [version, major, minor] = /(\d+)\.(\d+)\S*/.exec(await git(['--version'], env)) ?? [];
  if ((Number(major) - OLDEST_GIT.major || Number(minor) - OLDEST_GIT.minor) >= 0) return;
  const oldest = `${OLDEST_GIT.major}.${OLDEST_GIT.minor}`;
  report('problem', {
    message: `git is at ${version ?? 'an unknown version'}, and a verdict needs "git merge-tree --write-tree" from ${oldest}.`,
    next: `Install git ${oldest} or later, and put it first on PATH.`,
  });
}
