import { statSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { errnoOf } from '@/lib/system/errors';
import { migrate } from './migrate';

/** Each is used once or soon expires, and nothing records that it has ended. */
const SHORT_LIVED = ['sessions', 'verifications', 'sign_in_links', 'approved_logins'];

const rank = (role: string): string => `instr('viewer member lead admin', ${role})`;
const revoked = (table: string): string =>
  `update main.${table} as it set revoked_at = other.revoked_at from replaced.${table} as other
   where other.id = it.id and it.revoked_at is null`;

/** What the replaced records say has ended. They may be older than the backup, so only later changes of a person count. */
const ENDED = `
  ${revoked('tokens')};
  ${revoked('shares')};
  update main.users as it set
    removed_at = coalesce(it.removed_at, other.removed_at),
    role = iif(${rank('other.role')} < ${rank('it.role')}, other.role, it.role)
  from replaced.users as other where other.id = it.id and other.updated_at > it.updated_at;
  update or ignore main.users as it set email = other.email
  from replaced.users as other where other.id = it.id and other.updated_at > it.updated_at;
  update main.accounts as it set password = other.password, updated_at = other.updated_at
  from replaced.accounts as other
  where other.user_id = it.user_id and other.provider_id = it.provider_id and other.updated_at > it.updated_at
    and other.password is not null;
  delete from main.accounts where user_id in (select id from main.users where removed_at is not null);`;

/** Where the replaced records went on from the backup, what they lack was deleted. */
const DELETED = `
  delete from main.users where id not in (select id from replaced.users);
  delete from main.accounts as it where not exists (
    select 1 from replaced.accounts as other where other.user_id = it.user_id and other.password is it.password
      and other.account_id = it.account_id);
  delete from main.badge_links where key not in (select key from replaced.badge_links);
  delete from main.channels as it where not exists (
    select 1 from replaced.channels as other where other.name = it.name and other.url = it.url and other.secret is it.secret);
  update main.channels set paused = 1 where name in (select name from replaced.channels where paused);`;

const CONTINUES_BACKUP = `select 1 from replaced.audit join (select * from main.audit order by seq desc limit 1) using (seq, at, operation)`;

/**
 * Ends in a restored database the access that others had ended: the one that it replaces, and those set aside before.
 * Where the first cannot be read, all that a secret opens is ended. Returns whether it could be read.
 */
export function carryOverRevocations(restored: string, replaced: string | null, earlier: readonly string[]): boolean {
  const client = new Sqlite(restored, { fileMustExist: true });
  try {
    migrate(client);
    client.pragma('foreign_keys = ON');
    for (const table of SHORT_LIVED) client.exec(`delete from ${table}`);
    for (const file of earlier) carryOver(client, file);
    if (replaced === null || carryOver(client, replaced)) return true;
    for (const table of ['tokens', 'shares'])
      client.prepare(`update ${table} set revoked_at = ? where revoked_at is null`).run(new Date().toISOString());
    client.exec('delete from accounts; delete from badge_links; update channels set paused = 1');
    return false;
  } finally {
    client.close();
  }
}

function carryOver(client: Sqlite.Database, file: string): boolean {
  if (!statSync(file, { throwIfNoEntry: false })?.size) return false;
  let isAttached = false;
  try {
    client.prepare('attach ? as replaced').run(file);
    isAttached = true;
    client.transaction(() => client.exec(ENDED + (client.prepare(CONTINUES_BACKUP).get() ? DELETED : '')))();
    return true;
  } catch (error) {
    if (!/^SQLITE_(CORRUPT|NOTADB|ERROR)/.test(errnoOf(error) ?? '')) throw error;
    return false;
  } finally {
    if (isAttached) client.exec('detach replaced');
  }
}
