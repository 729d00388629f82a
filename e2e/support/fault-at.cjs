// Preloaded into deck. At its write number $FAULT_AT, $FAULT strikes: SIGKILL just before the write, or an errno such as
// ENOSPC, which then fails every later write that needs room. A write is a change to a file under $FAULT_IN, or an SQL
// statement that writes or commits. Making the file $FAULT_MARK tells the test that the fault struck.
// With $FAULT_AFTER, writes count only once that file exists.
const fs = require('node:fs');
const Sqlite = require('better-sqlite3');

const { FAULT, FAULT_AT, FAULT_AFTER, FAULT_IN, FAULT_MARK } = process.env;
const { openSync } = fs;
const SQLITE_CODES = { ENOSPC: 'SQLITE_FULL', EROFS: 'SQLITE_READONLY' };
let [left, isNested] = [Number(FAULT_AT), false];
const descriptors = new Set();

function isStruck() {
  if (FAULT_AFTER && !fs.existsSync(FAULT_AFTER)) return false;
  if (--left === 0) fs.closeSync(openSync(FAULT_MARK, 'w'));
  if (left === 0 && FAULT === 'SIGKILL') process.kill(process.pid, FAULT);
  return left <= 0;
}

const isOurs = (target) => descriptors.has(target) || String(target).startsWith(FAULT_IN);
const always = () => true;
const CHANGES = {
  open: (_, flags) => /[wa]/.test(flags),
  write: always,
  writeFile: always,
  appendFile: always,
  copyFile: always,
  rename: always,
  mkdir: (dir) => !fs.existsSync(dir),
  rm: fs.existsSync,
  rmdir: fs.existsSync,
  unlink: fs.existsSync,
};

for (const [name, changes] of Object.entries(CHANGES)) {
  const failureOf = (args) => {
    const path = args[name === 'copyFile' ? 1 : 0];
    if (isNested || !isOurs(path) || !changes(...args) || !isStruck() || /^(rm|unlink)/.test(name)) return null;
    return Object.assign(new Error(`${FAULT}: injected, ${name} '${path}'`), { code: FAULT, syscall: name });
  };
  const [sync, withCallback, promised] = [fs[`${name}Sync`], fs[name], fs.promises[name]];
  fs[`${name}Sync`] = (...args) => {
    const [failure, wasNested] = [failureOf(args), isNested];
    if (failure) throw failure;
    // writeFileSync opens, then writes, and a fault between the two leaves an empty file. Both count.
    isNested ||= name === 'rm' || name === 'appendFile';
    try {
      const result = sync(...args);
      if (name === 'open') descriptors[isOurs(args[0]) ? 'add' : 'delete'](result);
      return result;
    } finally {
      isNested = wasNested;
    }
  };
  fs[name] = (...args) => {
    const failure = failureOf(args);
    return failure ? process.nextTick(args.at(-1), failure) : withCallback(...args);
  };
  if (promised) {
    fs.promises[name] = (...args) => {
      const failure = failureOf(args);
      return failure ? Promise.reject(failure) : promised(...args);
    };
  }
}

const { closeSync } = fs;
fs.closeSync = (descriptor) => {
  descriptors.delete(descriptor);
  closeSync(descriptor);
};

function beforeSql(source) {
  if (/^\s*(select|with|pragma \w+$|pragma foreign|begin|rollback|savepoint|release)/i.test(source) || !isStruck())
    return;
  throw new Sqlite.SqliteError(`${FAULT} injected`, SQLITE_CODES[FAULT]);
}

const statement = Object.getPrototypeOf(new Sqlite(':memory:').prepare('select 1'));
for (const [owner, name] of [
  [statement, 'run'],
  [statement, 'get'],
  [statement, 'all'],
  [Sqlite.prototype, 'exec'],
]) {
  const real = owner[name];
  owner[name] = function (...args) {
    beforeSql(this.source ?? args[0]);
    return real.apply(this, args);
  };
}
