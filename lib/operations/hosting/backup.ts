import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, statSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import * as z from 'zod';
import { lossOfRecords } from '@/db/database-file';
import { inspectDatabase } from '@/db/inspect';
import { copyDatabase } from '@/db/migrate';
import {
  BACKUP_FORMAT,
  isState,
  lastBackupFile,
  MANIFEST,
  type Manifest,
  queryClone,
} from '@/lib/engine/hosting/backup';
import type { Knowledge } from '@/lib/engine/knowledge';
import { DATABASE, databaseFile, hasRecords, isRecordName, recordsDir } from '@/lib/engine/workspace/records-dir';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { createArchive, hashFile } from '@/lib/system/archive';
import { resolvePath } from '@/lib/system/environment';
import { DeckError, errnoOf } from '@/lib/system/errors';
import { isDirectory, isInside, realPath, writeText } from '@/lib/system/files';
import { VERSION } from '@/lib/system/package';

// Not audited: that would migrate the database, which a backup before an upgrade must not do.
export const backUp = defineOperation({
  name: 'state.backup',
  summary: 'Write the database, the logs and the rest of the state folder to one file, while the server runs',
  roles: MAY.administer,
  action: 'make a backup',
  runs: 'checkout',
  input: z.object({ to: z.string().min(1, 'name a file or a folder') }),
  output: z.object({ file: z.string(), state: z.string(), made: z.string(), files: z.number(), bytes: z.number() }),
  async run({ knowledge }, { to }) {
    const { stateDir, hosted } = knowledge.location;
    const loss = lossOfRecords(stateDir);
    if (loss) throw loss;
    if (!hasRecords(stateDir)) {
      const next = 'For a team server, give the --collection and --state that it runs with.';
      throw new DeckError('not_found', `There are no records in ${stateDir}.`, next);
    }
    const made = new Date().toISOString();
    const file = destinationOf(knowledge, to, made);
    const work = mkdtempSync(path.join(path.dirname(file), '.deck-backup-'));
    try {
      const files = await copyState(stateDir, path.join(work, 'state'));
      const server = hosted && {
        workspace: hosted.workspace,
        commit: await queryClone(knowledge, 'rev-parse', 'HEAD'),
      };
      const manifest: Manifest = { format: BACKUP_FORMAT, deck: VERSION, made, server: server ?? null, files };
      await writeText(path.join(work, MANIFEST), JSON.stringify(manifest));
      await createArchive(work, [MANIFEST, 'state'], path.join(work, 'whole'));
      renameSync(path.join(work, 'whole'), file);
      await writeText(lastBackupFile(stateDir), `${JSON.stringify({ made, file })}\n`);
      await warnOfUnpushed(knowledge);
      return { file, state: stateDir, made, files: Object.keys(files).length, bytes: statSync(file).size };
    } finally {
      rmSync(work, { recursive: true, force: true });
    }
  },
});

function destinationOf({ env, location: { stateDir, hosted } }: Knowledge, to: string, made: string): string {
  const given = resolvePath(env, env.cwd, to);
  const name = `deck-${hosted ? `${hosted.workspace}-` : ''}${made.replace(/[-:]|\.\d+/g, '')}.tar.gz`;
  const asked = isDirectory(given) || to.endsWith('/') ? path.join(given, name) : given;
  const file = path.join(realPath(path.dirname(asked)), path.basename(asked));
  if ([stateDir, recordsDir(stateDir), hosted?.clone].some((dir) => dir && isInside(dir, file))) {
    const isInClone = hosted && isInside(hosted.clone, file);
    const where = isInClone ? 'clone, where its secrets could be committed' : 'state folder, and would be lost with it';
    const message = `${file} lies in the ${where}.`;
    throw new DeckError('invalid_input', message, 'Choose a folder outside it.');
  }
  if (existsSync(file))
    throw new DeckError('conflict', `${file} exists.`, 'Give another name, or a folder: deck then names the file.');
  if (!isDirectory(path.dirname(file)))
    throw new DeckError('not_found', `There is no folder ${path.dirname(file)}.`, 'Make it, or choose another.');
  return file;
}

/** The database first, so that each result in it has its log. Copies, because a log may grow while it is packed. */
async function copyState(stateDir: string, copy: string): Promise<Manifest['files']> {
  mkdirSync(copy);
  copyDatabase(databaseFile(stateDir), path.join(copy, DATABASE));
  const damage = inspectDatabase(copy)?.damage;
  if (damage)
    throw new DeckError('invalid_file', damage.message, 'Restore an earlier backup.', { file: databaseFile(stateDir) });
  const files: Manifest['files'] = { [DATABASE]: await hashFile(path.join(copy, DATABASE)) };
  for (const [name, file] of stateFiles(stateDir)) {
    try {
      // Retention goes by a log's time.
      await cp(file, path.join(copy, name), { preserveTimestamps: true, dereference: true });
      files[name] = await hashFile(path.join(copy, name));
    } catch (error) {
      // Removed since it was listed.
      if (errnoOf(error) !== 'ENOENT') throw error;
      rmSync(path.join(copy, name), { force: true });
    }
  }
  return files;
}

/** All but the database, by name in the backup. An exported log is a second name of one that is there already. */
function stateFiles(stateDir: string): Map<string, string> {
  const filesIn = (dir: string, isWanted: (top: string) => boolean): [string, string][] =>
    globSync('**', { cwd: dir, dot: true })
      .filter((name) => !name.startsWith(DATABASE) && isWanted(name.split('/')[0] ?? ''))
      .map((name) => [name, path.join(dir, name)]);
  const isSecondName = ([name, file]: [string, string]): boolean =>
    name.startsWith('gates/logs/') && (statSync(file, { throwIfNoEntry: false })?.nlink ?? 0) > 1;
  const files = [...filesIn(stateDir, isState), ...filesIn(recordsDir(stateDir), isRecordName)];
  return new Map(files.filter((each) => !isSecondName(each)));
}

async function warnOfUnpushed(knowledge: Knowledge): Promise<void> {
  const { hosted } = knowledge.location;
  if (!hosted) return;
  const unpushed = await queryClone(knowledge, 'rev-list', '-1', 'HEAD', '--not', '--remotes');
  if (unpushed === '' && (await queryClone(knowledge, 'status', '--porcelain')) === '') return;
  knowledge.warnings.push({
    message: 'The clone has changes that its remote is not known to have, and a backup does not hold the collection.',
    next: `See "git status" in ${hosted.clone}, and push them.`,
  });
}
