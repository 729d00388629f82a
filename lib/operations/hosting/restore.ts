import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import * as z from 'zod';
import { isInUse, lossOfRecords } from '@/db/database-file';
import { inspectDatabase } from '@/db/inspect';
import { carryOverRevocations } from '@/db/revocations';
import {
  BACKUP_FORMAT,
  isState,
  MANIFEST,
  type Manifest,
  manifestSchema,
  queryClone,
  REPLACED_PREFIX,
  UNPACKING_PREFIX,
} from '@/lib/engine/hosting/backup';
import type { Knowledge } from '@/lib/engine/knowledge';
import {
  DATABASE,
  databaseFile,
  foldersWithDatabase,
  hasRecords,
  isRecordName,
  recordsDir,
  recordsHome,
} from '@/lib/engine/workspace/records-dir';
import { startAudit } from '@/lib/operations/audit';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { extractArchive, hashFile } from '@/lib/system/archive';
import { resolvePath } from '@/lib/system/environment';
import { DeckError, messageOf } from '@/lib/system/errors';
import { foldersIn, isDirectory, isFile, moveInto } from '@/lib/system/files';
import { runningAddress } from '@/lib/system/server-address';
import { listOf, unique } from '@/lib/system/words';

export const restore = defineOperation({
  name: 'state.restore',
  summary: 'Check a backup, and make it the state folder of a server that is stopped',
  roles: MAY.administer,
  action: 'restore a backup',
  runs: 'checkout',
  input: z.object({ from: z.string(), replace: z.boolean().default(false), dry_run: z.boolean().default(false) }),
  output: z.object({
    file: z.string(),
    state: z.string(),
    made: z.string(),
    files: z.number(),
    restored: z.boolean(),
    /** Where the state that was there has gone. */
    replaced: z.string().nullable(),
    /** False where there were no records that could tell whose access had ended since the backup. */
    access_kept_ended: z.boolean(),
  }),
  wording: { verb: ['restore', 'restored'], object: ({ subject }) => `the backup of ${subject}` },
  async run(context, { from, replace, dry_run }) {
    const { env, location } = context.knowledge;
    const { stateDir } = location;
    const file = resolvePath(env, env.cwd, from);
    if (!isFile(file))
      throw new DeckError('not_found', `There is no file ${file}.`, 'Name one that "deck backup" wrote.');
    if (!dry_run) requireRestorable(stateDir, replace);

    // Inside the state folder, which may be a volume of its own: a rename cannot leave one.
    mkdirSync(stateDir, { recursive: true, mode: 0o700 });
    const work = mkdtempSync(path.join(stateDir, UNPACKING_PREFIX));
    try {
      const manifest = await unpackChecked(file, work);
      await checkSameServer(context.knowledge, manifest);
      const answer = { file, state: stateDir, made: manifest.made, files: Object.keys(manifest.files).length };
      if (dry_run) return { ...answer, restored: false, replaced: null, access_kept_ended: false };
      // Again, because unpacking takes long.
      requireRestorable(stateDir, replace);
      const isCompared = endAccess(context.knowledge, path.join(work, 'state', DATABASE));
      const replaced = swapIntoPlace(stateDir, path.join(work, 'state'));
      (await startAudit(context, 'state.restore', { subject: manifest.made }))('done', {});
      return { ...answer, restored: true, replaced, access_kept_ended: isCompared };
    } finally {
      rmSync(work, { recursive: true, force: true });
    }
  },
});

const stateIn = (dir: string): string[] => (isDirectory(dir) ? readdirSync(dir).filter(isState) : []);

/** What a restore replaces. */
function replacedPaths(stateDir: string): string[] {
  const dirs = unique([stateDir, recordsDir(stateDir), recordsHome(stateDir)]);
  return dirs.flatMap((dir) => stateIn(dir).map((name) => path.join(dir, name)));
}

/** Returns whether there were records to go by. */
function endAccess({ location: { stateDir }, warnings }: Knowledge, restored: string): boolean {
  const earlier = unique([stateDir, recordsHome(stateDir)]).flatMap((dir) =>
    foldersIn(dir).flatMap((name) => (name.startsWith(REPLACED_PREFIX) ? [path.join(dir, name, DATABASE)] : [])),
  );
  const current = hasRecords(stateDir) ? databaseFile(stateDir) : null;
  if (!current && earlier.length === 0) return false;
  if (carryOverRevocations(restored, current, earlier)) return current !== null;
  warnings.push({
    message:
      'The replaced database cannot be read, so deck cannot tell whose access it had ended. Every token, password, share link and badge link has been ended, and every channel paused.',
    next: 'Check "deck people list", and remove whoever has left. Then make new tokens, and links with "deck people link".',
  });
  return true;
}

function requireRestorable(stateDir: string, replace: boolean): void {
  if (foldersWithDatabase(stateDir).length > 1) throw lossOfRecords(stateDir);
  const address = runningAddress(stateDir);
  if (isInUse(databaseFile(stateDir)) ?? address !== null) {
    const message = `${address ? `The server at ${address}` : 'A server or another command'} is using ${stateDir}.`;
    throw new DeckError('conflict', message, 'Stop it first, or restore to another folder with --state.');
  }
  const held = replacedPaths(stateDir).map((file) => path.basename(file));
  if (held.length === 0 || replace) return;
  const next = 'Add --replace, which sets them aside in that folder and deletes nothing.';
  throw new DeckError('conflict', `${stateDir} holds records already: ${listOf(held)}.`, next);
}

async function unpackChecked(file: string, work: string): Promise<Manifest> {
  const damaged = (why: string): DeckError =>
    new DeckError('invalid_file', `This is no whole backup: ${why}.`, 'Nothing was changed. Use another copy.', {
      file,
    });
  const newer = (): DeckError =>
    new DeckError('refused', 'A newer deck made this backup.', 'Nothing was changed. Upgrade deck first.', { file });

  await extractArchive(file, work).catch((error: unknown) => {
    // A full disk is no fault of the backup's.
    throw error instanceof Error && 'syscall' in error ? error : damaged(messageOf(error));
  });
  const written: unknown = await readFile(path.join(work, MANIFEST), 'utf8')
    .then(JSON.parse)
    .catch(() => null);
  if ((manifestSchema.pick({ format: true }).safeParse(written).data?.format ?? 0) > BACKUP_FORMAT) throw newer();
  const manifest = manifestSchema.safeParse(written).data;
  if (!manifest) throw damaged(`it has no readable ${MANIFEST}`);

  const state = path.join(work, 'state');
  const found = new Set(globSync('**', { cwd: state, dot: true }));
  const lost = [DATABASE, ...Object.keys(manifest.files)].find((name) => !found.has(name));
  if (lost) throw damaged(`${lost} is missing`);
  for (const name of found) {
    if ((await hashFile(path.join(state, name))) !== manifest.files[name])
      throw damaged(`${name} is not as it was saved`);
  }
  const database = inspectDatabase(state);
  if (!database || database.damage) throw damaged(`its database is damaged`);
  if (database.version > database.latest) throw newer();
  return manifest;
}

async function checkSameServer(knowledge: Knowledge, { server }: Manifest): Promise<void> {
  const { hosted } = knowledge.location;
  if (server && !hosted) {
    const message = `This is a backup of the team server for ${server.workspace}.`;
    throw new DeckError('refused', message, 'Name a clone of its collection with --collection DIR.');
  }
  if (!server && hosted) {
    const message = "This is a backup of one machine's own records, whose paths mean nothing on a team server.";
    throw new DeckError('refused', message, 'Restore it in its workspace, without --collection.');
  }
  if (!server || !hosted) return;
  if (server.workspace !== hosted.workspace) {
    const message = `This backup is of the workspace ${server.workspace}, not of ${hosted.workspace}.`;
    knowledge.warnings.push({ message, next: 'Unless it was renamed, use another backup or another --workspace.' });
  }
  if (server.commit && server.commit !== (await queryClone(knowledge, 'rev-parse', 'HEAD'))) {
    const message = `The collection was at ${server.commit.slice(0, 10)} when this backup was made, and this clone is not.`;
    knowledge.warnings.push({ message, next: 'Open tasks are judged by the clone as it is, so verdicts may differ.' });
  }
}

/** The database leaves first and comes last, so that an interrupted swap never passes for whole records. */
function swapIntoPlace(stateDir: string, unpacked: string): string | null {
  const isDatabase = (file: string): number => Number(path.basename(file).startsWith(DATABASE));
  const databaseFirst = (a: string, b: string): number => isDatabase(b) - isDatabase(a);
  const [held, home] = [replacedPaths(stateDir).sort(databaseFirst), recordsHome(stateDir)];
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const stamp = new Date().toISOString().slice(0, 10);
  const aside = held.length > 0 ? mkdtempSync(path.join(home, `${REPLACED_PREFIX}${stamp}-`)) : null;
  if (aside) for (const file of held) moveInto(file, path.join(aside, path.basename(file)));
  for (const name of stateIn(unpacked).sort(databaseFirst).reverse())
    moveInto(path.join(unpacked, name), path.join(isRecordName(name) ? home : stateDir, name));
  return aside;
}
