import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect } from 'vitest';
import { PACKAGE_ROOT } from './sandbox';

/** The variables under which deck meets `fault` at its write number `at`, and whether it has since. */
export function faultIn(box, fault, at) {
  const mark = join(box.dir, 'struck');
  rmSync(mark, { force: true });
  const NODE_OPTIONS = `--require "${join(PACKAGE_ROOT, 'e2e/support/fault-at.cjs')}"`;
  // A killed process leaves its temporary files, which then go with the sandbox.
  const vars = { NODE_OPTIONS, FAULT: fault, FAULT_AT: at, FAULT_IN: box.root, FAULT_MARK: mark, TMPDIR: box.home };
  return { vars, hasStruck: () => existsSync(mark) };
}

/** Runs a command into a fault. `struck` is false once it has fewer than `at` writes. */
export async function faultAt(box, command, fault, at) {
  const { vars, hasStruck } = faultIn(box, fault, at);
  return { ...(await box.deck(command, { vars })), struck: hasStruck() };
}

export const killedAt = async (box, command, at) => (await faultAt(box, command, 'SIGKILL', at)).struck;

export function queryFile(file, sql) {
  const client = new Sqlite(file, { fileMustExist: true });
  try {
    return client.prepare(sql).pluck().all();
  } finally {
    client.close();
  }
}

export function expectSound(file) {
  expect(queryFile(file, 'pragma integrity_check')).toEqual(['ok']);
  expect(queryFile(file, 'pragma foreign_key_check')).toEqual([]);
}
