import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import * as z from 'zod';
import { inspectDatabase } from '@/db/inspect';
import { copyDatabase } from '@/db/snapshot';
import { BACKUP_FORMAT, DATABASE, isState, lastBackupFile, MANIFEST, type Manifest } from '@/lib/engine/hosting/backup';
import type { Knowledge } from '@/lib/engine/knowledge';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { hashFile, pack } from '@/lib/system/archive';
import { resolvePath } from '@/lib/system/environment';
import { DeckError, errnoOf } from '@/lib/system/errors';
import { isDirectory, isFile, isInside, realPath, writeText } from '@/lib/system/files';
import { VERSION } from '@/lib/system/package';
import { askClone } from './collection';

// Not audited: that would migrate the database, which a backup before an upgrade must not do.
export const backUp = defineOperation({
  name: 'state.backup',
  summary: 'Write the database, the logs and the rest of the state folder to one file, while the server runs',
  roles: MAY.administer,
  runs: 'checkout',
  input: z.object({ to: z.string().min(1, 'name a file or a folder') }),
  output: z.object({ file: z.string(), state: z.string(), made: z.string(), files: z.number(), bytes: z.number() }),
  async run({ knowledge }, { to }) {
    const { stateDir, hosted } = knowledge.location;
    if (!isFile(path.join(stateDir, DATABASE))) {
      const next = 'For a team server, give the --collection and --state that it runs with.';
      throw new DeckError('not_found', `There are no records in ${stateDir}.`, next);
    }
    const made = new Date().toISOString();
    const file = destinationOf(knowledge, to, made);
    const work = mkdtempSync(path.join(path.dirname(file), '.deck-backup-'));
    try {
      const files = await copyState(stateDir, path.join(work, 'state'));
      const server = hosted && { workspace: hosted.workspace, commit: await askClone(knowledge, 'rev-parse', 'HEAD') };
      const manifest: Manifest = { format: BACKUP_FORMAT, deck: VERSION, made, server: server ?? null, files };
      await writeText(path.join(work, MANIFEST), JSON.stringify(manifest));
      await pack(work, [MANIFEST, 'state'], path.join(work, 'whole'));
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
  if ([stateDir, hosted?.clone].some((dir) => dir && isInside(dir, file))) {
    const message = `${file} lies in the ${isInside(stateDir, file) ? 'state folder, and would be lost with it' : 'clone, where its secrets could be committed'}.`;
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
  copyDatabase(path.join(stateDir, DATABASE), path.join(copy, DATABASE));
  const damage = inspectDatabase(copy)?.damage;
  if (damage)
    throw new DeckError('invalid_file', `The database is damaged: ${damage}.`, 'Restore an earlier backup.', {
      file: path.join(stateDir, DATABASE),
    });
  const files: Manifest['files'] = { [DATABASE]: await hashFile(path.join(copy, DATABASE)) };
  const tops = new Set(readdirSync(stateDir).filter((name) => isState(name) && !name.startsWith(DATABASE)));
  for (const name of globSync('**', { cwd: stateDir, dot: true }).filter((each) =>
    tops.has(each.split('/')[0] ?? ''),
  )) {
    try {
      // Retention goes by a log's time.
      await cp(path.join(stateDir, name), path.join(copy, name), { preserveTimestamps: true, dereference: true });
      files[name] = await hashFile(path.join(copy, name));
    } catch (error) {
      // Removed since it was listed.
      if (errnoOf(error) !== 'ENOENT') throw error;
      rmSync(path.join(copy, name), { force: true });
    }
  }
  return files;
}

async function warnOfUnpushed(knowledge: Knowledge): Promise<void> {
  const { hosted } = knowledge.location;
  if (!hosted) return;
  const unpushed = await askClone(knowledge, 'rev-list', '-1', 'HEAD', '--not', '--remotes');
  if (unpushed === '' && (await askClone(knowledge, 'status', '--porcelain')) === '') return;
  knowledge.warnings.push({
    message: 'The clone has changes that its remote is not known to have, and a backup does not hold the collection.',
    next: `See "git status" in ${hosted.clone}, and push them.`,
  });
}
