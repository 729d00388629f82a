import path from 'node:path';
import { quote } from 'shlex';
import { type Area, workspaceOf } from '@/lib/engine/doctor/area';
import { filesMatching } from '@/lib/engine/stage/files';
import { diskUseOf, stagesDir } from '@/lib/engine/stage/slots';
import { exists, isInside } from '@/lib/system/files';
import { sizeInWords } from '@/lib/system/words';

export const stageArea: Area = {
  id: 'stage',
  title: 'Stage',
  async check(context) {
    const workspace = workspaceOf(context);
    if (workspace.hosted) return 'none; a team server runs no gate';
    const { root, stage, machine, repos } = workspace;
    for (const [index, glob] of stage.carry.entries()) {
      if (filesMatching(root, [glob]).length > 0) continue;
      const [message, next] = [
        `"carry" lists ${glob}, which matches no file.`,
        'Give its path from the root, or remove it.',
      ];
      context.report('warning', { message, next, source: machine.sourceOf(['carry', index]) });
    }
    const dir = stagesDir(workspace);
    const holder = [...repos.values()].find((repo) => repo.dir !== null && isInside(repo.dir, dir));
    if (holder) {
      const message = `The stage lies in ${holder.name}, whose own files its tools may find by looking upward.`;
      context.report('warning', { message, next: 'Name a folder outside every checkout in DECK_STAGE_DIR.' });
    }
    if (!exists(dir)) return 'not used yet';
    const [used, limit] = [await diskUseOf(dir), sizeInWords(stage.bytes)];
    if (used > stage.bytes)
      context.report('warning', {
        message: `The stage takes ${sizeInWords(used)}, which is over its limit of ${limit}.`,
        next: 'Remove it while no gate runs, or raise "stage_gb" in machine.yaml.',
        command: `rm -rf ${quote(dir)}`,
      });
    return `${sizeInWords(used)} of at most ${limit}, in ${path.dirname(dir)}`;
  },
};
