import { statfsSync, statSync } from 'node:fs';
import { quote } from 'shlex';
import { allSources } from '@/lib/engine/board/sources';
import type { AccountsState, Area, AreaContext } from '@/lib/engine/doctor/area';
import { lastBackup } from '@/lib/engine/hosting/backup';
import { cloneOf } from '@/lib/engine/hosting/clone';
import { isUndecided, readCloneState, TROUBLES } from '@/lib/engine/hosting/clone-state';
import { serverSettings } from '@/lib/engine/hosting/settings';
import { isDirectory } from '@/lib/system/files';
import { DAY_MS, LIMITS } from '@/lib/system/limits';
import { isLoopback, runningAddress } from '@/lib/system/server-address';
import { signOnOf } from '@/lib/system/sign-on';
import { listOf, plural, sizeInWords, unique } from '@/lib/system/words';

export const hostingArea: Area = {
  id: 'hosting',
  title: 'Hosting',
  check(context) {
    const { stateDir, hosted } = context.knowledge.location;
    if (!hosted) return 'this is no team server';
    const address = checkAddress(context, stateDir);
    if (!isDirectory(stateDir)) return address;
    return [address, checkStateFolder(context, stateDir), checkBackup(context, stateDir)].join('; ');
  },
};

function checkAddress({ report }: AreaContext, stateDir: string): string {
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

function checkStateFolder({ report }: AreaContext, stateDir: string): string {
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

function checkBackup({ report }: AreaContext, stateDir: string): string {
  const last = lastBackup(stateDir);
  const days = last ? Math.floor((Date.now() - Date.parse(last.made)) / DAY_MS) : Infinity;
  if (days > LIMITS.backupDays) {
    const message = last ? `The last backup is ${plural(days, 'day')} old.` : 'No backup of these records is known.';
    report('warning', { message, next: 'Run "deck backup FOLDER" on the host, from a timer.' });
  }
  return last ? `backed up on ${last.made.slice(0, 10)}` : 'no backup';
}

export const collectionArea: Area = {
  id: 'collection',
  title: "The server's clone",
  async check({ knowledge, report }) {
    if (!knowledge.location.hosted) return 'this is no team server';
    const clone = cloneOf(knowledge);
    const upstream = await clone.upstream();
    const { trouble, aside, tried_at } = readCloneState(knowledge.location.stateDir);
    const fault = upstream ? trouble : TROUBLES.noUpstream(clone.top);
    if (fault) report('problem', { message: fault.message, next: fault.next });
    else if (!tried_at) {
      const message = 'The remote has not been tried yet.';
      report('not_tested', { message, next: 'Fetch once.', command: 'deck collection fetch' });
    }
    for (const { title, problem } of aside.filter(isUndecided)) {
      if (problem) report('warning', { message: `“${title}” waits. ${problem.message}`, next: problem.next });
    }
    const how = serverSettings(knowledge).edits === 'push' ? 'are pushed' : 'become pull requests';
    return upstream ? `it follows ${upstream.remote}/${upstream.branch}, and edits ${how}` : 'it follows no remote';
  },
};

const EXPIRY_WARNING_MS = 14 * DAY_MS;

export const accountsArea: Area = {
  id: 'accounts',
  title: 'Accounts',
  async check(context) {
    const signOn = signOnOf(context.knowledge.env.vars);
    if (signOn && context.net) await context.trySignOn(signOn);
    else if (signOn) {
      context.report('not_tested', {
        message: 'The sign-on provider was not asked.',
        next: 'Run "deck doctor --net".',
      });
    }
    const state = context.accounts();
    if (state === 'unreadable') {
      context.report('not_tested', {
        message: 'The accounts could not be read.',
        next: 'See what is said under Records.',
      });
      return 'not read';
    }
    checkPipelineTokens(context, state);
    if (state.people.length === 0) return 'nobody is invited';
    checkSignIn(context, state, signOn !== null);
    checkLogins(context, state);
    return plural(state.people.length, 'person', 'people') + (signOn ? `, with sign-on at ${signOn.issuer}` : '');
  },
};

function checkSignIn({ knowledge, report }: AreaContext, { people }: AccountsState, hasSignOn: boolean): void {
  if (!people.some(({ role }) => role === 'admin')) {
    const message = 'Nobody on the team is an admin, so managing people takes a shell on the server.';
    report('warning', { message, next: 'Run "deck people set NAME --role admin".' });
  }
  const lockedOut = hasSignOn ? [] : people.filter((person) => !person.canSignIn);
  for (const { name } of lockedOut) {
    const message = `${name} cannot sign in: they have no password, and no link that still works.`;
    report('warning', { message, next: 'Send them a new link.', command: `deck people link ${quote(name)}` });
  }
  const address = runningAddress(knowledge.location.stateDir);
  // On a team server, the area of hosting says so.
  if (!knowledge.location.hosted && address?.startsWith('http:') && !isLoopback(address)) {
    const message = `Passwords, cookies and tokens travel to ${address} without encryption.`;
    report('warning', { message, next: 'Put a proxy with TLS in front, and give --public-url its https address.' });
  }
}

/** A pipeline's token fails where nobody is watching. One that has a lasting namesake was replaced. */
function checkPipelineTokens({ report }: AreaContext, { ciTokens }: AccountsState): void {
  const lasts = ({ suspended, expiresAt }: AccountsState['ciTokens'][number]): boolean =>
    !suspended && Date.parse(expiresAt) - Date.now() > EXPIRY_WARNING_MS;
  for (const { id, name, suspended, expiresAt } of ciTokens) {
    if (ciTokens.some((other) => other.name === name && lasts(other))) continue;
    const tense = Date.parse(expiresAt) > Date.now() ? 'expires' : 'expired';
    const fate = suspended ? 'is suspended: its owner is no longer an admin' : `${tense} on ${expiresAt.slice(0, 10)}`;
    report('warning', {
      message: `The ci token "${name}" ${fate}.`,
      next: `Give its pipeline a new one. If nothing uses it, run "deck token revoke ${id}".`,
      command: `deck token create --name ${quote(name)} --role ci`,
    });
  }
}

function checkLogins({ knowledge, report }: AreaContext, { people }: AccountsState): void {
  const types = knowledge.part(allSources).flatMap((source) => (source.reader === 'tracker' ? source.config.type : []));
  for (const type of unique(types)) {
    const unknown = people.filter(({ role, logins }) => role !== 'viewer' && !logins[type]).map(({ name }) => name);
    if (unknown.length === 0) continue;
    report('warning', {
      message: `No ${type} login is set for ${listOf(unknown)}, so their claims go by name.`,
      next: `Set it under Settings, or run "deck people logins NAME --${type} LOGIN".`,
    });
  }
}

const OVERDUE_MS = 5 * 60_000;

export const notificationsArea: Area = {
  id: 'notifications',
  title: 'Notifications',
  check({ knowledge, background, report }) {
    const state = background();
    if (state === 'unreadable') {
      report('not_tested', { message: 'The database could not be read.', next: 'See what is said under Records.' });
      return 'not read';
    }
    const { channels, jobs } = state;
    const active = channels.filter(({ paused }) => !paused);
    for (const { name, origin, lastError } of active) {
      if (lastError) {
        const message = `The last try at the channel "${name}" failed. ${lastError}`;
        report('warning', {
          message,
          next: 'Mend the receiver, and test it.',
          command: `deck notify test ${quote(name)}`,
        });
      }
      if (origin.startsWith('http:') && !isLoopback(origin)) {
        const message = `The channel "${name}" is sent questions and verdicts without encryption.`;
        report('warning', { message, next: 'Add it again with an https:// URL.' });
      }
    }
    const address = runningAddress(knowledge.location.stateDir);
    if (address && isLoopback(address) && active.some(({ origin }) => !isLoopback(origin))) {
      const message = `Messages link to ${address}, which opens on this machine alone.`;
      report('warning', { message, next: 'Start "deck serve" with --public-url.' });
    }
    const overdue = jobs.filter(({ runAt }) => runAt !== null && Date.now() - Date.parse(runAt) > OVERDUE_MS);
    if (!address && (active.length > 0 || overdue.length > 0)) {
      const waiting = overdue.length > 0 ? `, and ${plural(overdue.length, 'job')} cannot start` : '';
      report('warning', { message: `No server is running, so nobody is told${waiting}.`, next: 'Start "deck serve".' });
    }
    for (const { key, error } of jobs.filter(({ runAt }) => runAt === null)) {
      const next = 'The output of "deck serve" has the details. "deck notify retry" starts a delivery again.';
      report('warning', { message: `The job ${key} was given up: ${error}.`, next });
    }
    return channels.length === 0 ? 'no channels' : plural(channels.length, 'channel');
  },
};
