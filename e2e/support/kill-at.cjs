// Preloaded into deck: ends the process with SIGKILL just before its write number $KILL_AT.
const fs = require('node:fs');

let left = Number(process.env.KILL_AT);
for (const name of ['writeFileSync', 'renameSync', 'rmSync', 'rmdirSync']) {
  const real = fs[name];
  fs[name] = (...args) => {
    const changesNothing = name === 'rmSync' && !fs.existsSync(args[0]);
    if (!changesNothing && --left === 0) process.kill(process.pid, 'SIGKILL');
    return real(...args);
  };
}
