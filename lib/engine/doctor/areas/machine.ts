import { execFile } from 'node:child_process';
import path from 'node:path';
import pMap from 'p-map';
import { quote } from 'shlex';
import {
  type Area,
  type AreaContext,
  type Fault,
  type PackContext,
  packsOf,
  reportNeedsCheckouts,
  workspaceOf,
} from '@/lib/engine/doctor/area';
import { artifactsOf, strongestArtifacts } from '@/lib/engine/mounts/artifacts';
import type { Drift } from '@/lib/engine/mounts/drift';
import { INTERRUPTED, isInterrupted } from '@/lib/engine/mounts/journal';
import { driftOf, readMounts } from '@/lib/engine/mounts/report';
import type { Pack } from '@/lib/engine/packs/load';
import { Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { unmanagedInstructions } from '@/lib/engine/workspace/instructions';
import { configFile } from '@/lib/engine/workspace/pack-detect';
import { type Environment, isOnPath } from '@/lib/system/environment';
import { isFile, isInside, realPath } from '@/lib/system/files';
import { git, lostWorktreeError } from '@/lib/system/git';
import { packagePath, VERSION } from '@/lib/system/package';
import { collectProblem, type Problem } from '@/lib/system/problems';
import { listOf, plural, unique } from '@/lib/system/words';
import { readYaml } from '@/lib/system/yaml-read';

const OWN_TOOLS = { git: 'to read checkouts', bash: 'to run gates' };
const OLDEST_GIT = { major: 2, minor: 38 };

export const toolsArea: Area = {
  id: 'tools',
  title: 'Tools',
  checkPacks(context) {
    // Without a workspace, `check` still looks for deck's own tools.
    const loaded = collectProblem([], () => packsOf(context).packs) ?? [];
    if (loaded.every(({ detect }) => detect.prerequisites.length === 0)) return;
    if (workspaceOf(context).hosted) reportNeedsCheckouts(context, "the packs' prerequisites");
    else for (const pack of loaded) checkPrerequisites(context, pack);
  },
  async check(context) {
    const { env } = context.knowledge;
    const home = realPath(packagePath());
    if (!isFile(configFile(packagePath('packs', 'core'), 'toggles.core'))) {
      context.report('problem', { message: `deck's own files are not all in ${home}.`, next: 'Install deck again.' });
    }
    for (const [name, use] of Object.entries(OWN_TOOLS).filter(([tool]) => !isOnPath(tool, env))) {
      context.report('problem', {
        message: `${name} is not on PATH, and deck needs it ${use}.`,
        next: `Install ${name}.`,
      });
    }
    if (isOnPath('git', env)) await checkGit(context);

    const { packs: loaded } = packsOf(context);
    const packs = workspaceOf(context).hosted ? [] : loaded;
    // An installed copy is no work in progress, wherever it lies.
    if (isInside(workspaceOf(context).root, home) && !home.split(path.sep).includes('node_modules')) {
      context.report('warning', {
        message: `The running deck lives in this workspace, at ${home}, so a change here can change its own judge.`,
        next: 'For a verdict that counts, run a deck that is installed elsewhere.',
      });
    }
    const wanted = packs.flatMap(({ detect }) => detect.prerequisites.map(({ name }) => name));
    return `deck ${VERSION}; looked for ${listOf(unique([...Object.keys(OWN_TOOLS), ...wanted]))}`;
  },
};

function checkPrerequisites({ knowledge: { env }, report }: PackContext, { name: pack, dir, detect }: Pack): void {
  for (const [index, { name, required }] of detect.prerequisites.entries()) {
    if (isOnPath(name, env)) continue;
    report(required ? 'problem' : 'warning', {
      message: `${name} is not on PATH, and the pack ${pack} ${required ? 'requires' : 'can use'} it.`,
      next: `Install ${name}, or take it out of "prerequisites".`,
      source: readYaml(configFile(dir, 'detect')).sourceOf(['prerequisites', index]),
    });
  }
}

async function checkGit({ knowledge: { env }, report }: AreaContext): Promise<void> {
  const [version, major, minor] = /(\d+)\.(\d+)\S*/.exec(await git(['--version'], env)) ?? [];
  if ((Number(major) - OLDEST_GIT.major || Number(minor) - OLDEST_GIT.minor) >= 0) return;
  const oldest = `${OLDEST_GIT.major}.${OLDEST_GIT.minor}`;
  report('problem', {
    message: `git is at ${version ?? 'an unknown version'}, and a verdict needs "git merge-tree --write-tree" from ${oldest}.`,
    next: `Install git ${oldest} or later, and put it first on PATH.`,
  });
}

const LEVELS_WITHOUT_HOST = ['static', 'build'];
const SSH_OPTIONS = ['-o', 'BatchMode=yes', '-o', 'ConnectTimeout=5'];
const SSH_TIMEOUT_MS = 15_000;

export const targetsArea: Area = {
  id: 'targets',
  title: 'Targets',
  async check(context) {
    const { knowledge, net, report } = context;
    const { env, targets: declared, machine, descriptor, overlaid, hosted } = workspaceOf(context);
    const summary = `${plural(declared.length, 'target')} declared`;
    if (hosted) {
      reportNeedsCheckouts(context, "each machine's targets");
      return summary;
    }
    if (declared.length === 0) {
      const level = new Toggles(knowledge, toggleContextOf(knowledge)).get('gate_level', null).value;
      if (LEVELS_WITHOUT_HOST.includes(level)) return `none, and the level ${level} needs none`;
      report('warning', {
        message: `No target is declared, so at the level ${level} no gate can use a host.`,
        next: 'Add "targets: [{ host: NAME }]" to this file. The levels static and build need none.',
        source: { file: machine.file },
      });
      return summary;
    }
    if (!net || !isOnPath('ssh', env)) {
      const next = net ? 'Install ssh, which is not on PATH.' : 'Run "deck doctor --net" in a terminal.';
      report('not_tested', { message: 'SSH to the targets was not tried.', next });
      return summary;
    }
    const names = declared.map(({ alias, host }) => alias ?? host);
    const failures = await pMap(names, (name) => sshFailure(name, env), { concurrency: 8 });
    for (const [index, failure] of failures.entries()) {
      if (failure === null) continue;
      report('warning', {
        message: `SSH to ${names[index]} does not work without a prompt (${failure}).`,
        next: 'Check that the host is up, that its key is known, and that it accepts yours.',
        source: (overlaid.includes('targets') ? machine : descriptor).sourceOf(['targets', index]),
      });
    }
    return `${summary}, ${failures.filter((failure) => failure === null).length} reached over SSH`;
  },
};

function sshFailure(name: string, { vars }: Environment): Promise<string | null> {
  const options = { env: vars as NodeJS.ProcessEnv, timeout: SSH_TIMEOUT_MS };
  return new Promise((resolve) => {
    // After `--`, a name from a file cannot pass for an option.
    const child = execFile('ssh', [...SSH_OPTIONS, '--', name, 'true'], options, (error, _, stderr) => {
      if (child.killed) return resolve(`no answer in ${SSH_TIMEOUT_MS / 1000} seconds`);
      resolve(error && (stderr.trim().split('\n').at(-1) || `exit ${error.code}`));
    });
    child.stdin?.end();
  });
}

const TRACKING = {
  tracked: 'git tracks it',
  untracked: 'git does not track it',
  unknown: 'git could not say whether it is tracked',
};

export const instructionsArea: Area = {
  id: 'instructions',
  title: 'Instructions',
  async check(context) {
    const workspace = workspaceOf(context);
    if (workspace.declared.instruction_files?.length === 0) return 'switched off by "instruction_files: []"';
    if (workspace.hosted) {
      reportNeedsCheckouts(context, 'which instructions agents read');
      return 'not looked for';
    }
    const found = await unmanagedInstructions(workspace, workspace.env.vars);
    for (const { file, git } of found) {
      context.report('warning', {
        message: `Agents read instructions that deck did not place; ${TRACKING[git]}.`,
        next: `"deck pack adopt ${quote(file)}" previews copying it into a pack; then remove it. To keep it, list only other names under "instruction_files".`,
        source: { file },
      });
    }
    return `${plural(found.length, 'agent instruction file')} that deck did not place`;
  },
};

export const mountsArea: Area = {
  id: 'mounts',
  title: 'Mounts',
  checkPacks(context) {
    const unplaced: Problem[] = [];
    const offered = packsOf(context).packs.flatMap((pack) => artifactsOf(pack, unplaced));
    context.report('warning', ...unplaced);
    // It throws when two packs of equal rank offer one file.
    strongestArtifacts(offered.filter(({ pack, repos }) => pack.repo === null && repos.length === 0));
  },
  check(context) {
    const { knowledge, report } = context;
    const { hosted, stateDir } = workspaceOf(context);
    const offered = packsOf(context).packs.flatMap((pack) => artifactsOf(pack, []));
    if (hosted) {
      reportNeedsCheckouts(context, 'what is mounted');
      return `${plural(offered.length, 'thing')} to mount`;
    }
    if (isInterrupted(stateDir)) report('problem', INTERRUPTED);

    const all = readMounts(knowledge);
    for (const { task, session, leftover, blocked, places } of all.stored()) {
      for (const { message, next } of places.flatMap(({ dir }) => lostWorktreeError(dir) ?? []))
        report('problem', { message: `The mount of ${task} cannot be changed. ${message}`, next });
      report('warning', ...driftOf(all, task).map((drift) => driftFault(task, drift)));
      for (const { path, why } of blocked) {
        const next = `Clear the way, and run "deck mount --task ${quote(task)}".`;
        report('warning', {
          message: `The mount of ${task} could not place this: ${why}.`,
          next,
          source: { file: path },
        });
      }
      const command = `deck unmount --task ${quote(task)}`;
      if (leftover)
        report('warning', {
          message: `The unmount of ${task} left files.`,
          next: 'Save or delete them, and unmount again.',
          command,
        });
      else if (session !== knowledge.session)
        report('warning', {
          message: `${task} was mounted by another session, ${session}.`,
          next: 'If that has ended, unmount it.',
          command,
        });
    }
    if (all.tasks.length > 0) return `mounted: ${listOf(all.tasks)}`;
    return offered.length > 0
      ? `nothing is mounted; "deck mount" would place ${plural(offered.length, 'thing')}`
      : 'nothing to mount';
  },
};

function driftFault(task: string, { state, path, why }: Drift): Fault {
  const [save, mount] = [`deck save --task ${quote(task)}`, `deck mount --task ${quote(task)}`];
  const fault: Fault = {
    changed: {
      message: 'This mounted file was edited, and is not saved.',
      next: 'Save it into its pack.',
      command: save,
    },
    new: { message: 'This new file is not saved.', next: 'Save it into a pack.', command: save },
    conflict: { message: `This mounted file is in conflict: ${why}.`, next: `"${save} --dry-run" shows both sides.` },
    left_out: { message: `No save takes this file: ${why}.`, next: 'If it is your own, leave it.' },
    outdated: {
      message: `This mounted file is out of date: ${why ?? 'it changed in its pack'}.`,
      next: 'Mount again.',
      command: mount,
    },
    gone: {
      message: 'This mounted file was deleted.',
      next: 'Mount again, or remove it from its pack.',
      command: mount,
    },
  }[state];
  return { ...fault, source: { file: path } };
}
