import { statfsSync, statSync } from 'node:fs';
import { quote } from 'shlex';
import type { Area, Exam } from '@/lib/engine/doctor/area';
import { lastBackup } from '@/lib/engine/hosting/backup';
import { isDirectory } from '@/lib/system/files';
import { DAY_MS, LIMITS } from '@/lib/system/limits';
import { isLoopback, runningAddress } from '@/lib/system/server-address';
import { plural, sizeInWords } from '@/lib/system/words';

export const hosting: Area = {
  id: 'hosting',
  title: 'Hosting',
  check(exam) {
    const { stateDir, hosted } = exam.knowledge.location;
    if (!hosted) return 'this is no team server';
    const address = checkAddress(exam, stateDir);
    if (!isDirectory(stateDir)) return address;
    return [address, checkFolder(exam, stateDir), checkBackup(exam, stateDir)].join('; ');
  },
};

function checkAddress({ report }: Exam, stateDir: string): string {
  const address = runningAddress(stateDir);
  if (!address) {
    const next = 'Start "deck serve". If it runs, give this command the --state that it has.';
    report('warning', { message: `No server is running on ${stateDir}.`, next });
    return 'not running';
  }
  if (isLoopback(address)) {
    const message = `The server's links start with ${address}, which nobody else can open.`;
    report('warning', { message, next: 'Start it with --public-url, behind a proxy that adds TLS.' });
  } else if (address.startsWith('http:')) {
    const message = `Passwords and tokens travel to ${address} without encryption.`;
    report('warning', { message, next: 'Put a proxy with TLS before it, and give its address as --public-url.' });
  }
  return `serving at ${address}`;
}

function checkFolder({ report }: Exam, stateDir: string): string {
  if (statSync(stateDir).mode & 0o007) {
    report('warning', {
      message: `Every user of this host can enter ${stateDir}, which holds sessions and the channels' secrets.`,
      next: 'Close it to them.',
      command: `chmod o-rwx ${quote(stateDir)}`,
    });
  }
  const { bavail, bsize } = statfsSync(stateDir);
  const free = sizeInWords(bavail * bsize);
  if (bavail * bsize < LIMITS.leastFreeBytes) {
    const next = 'Make room, or have old logs removed with "deck serve --keep-logs DAYS".';
    report('warning', { message: `The disk of ${stateDir} has ${free} left.`, next });
  }
  return `${free} free`;
}

function checkBackup({ report }: Exam, stateDir: string): string {
  const last = lastBackup(stateDir);
  const days = last ? Math.floor((Date.now() - Date.parse(last.made)) / DAY_MS) : Infinity;
  if (days > LIMITS.backupDays) {
    const message = last ? `The last backup is ${plural(days, 'day')} old.` : 'No backup of these records is known.';
    report('warning', { message, next: 'Run "deck backup FOLDER" on the host, from a timer.' });
  }
  return last ? `backed up on ${last.made.slice(0, 10)}` : 'no backup';
}
