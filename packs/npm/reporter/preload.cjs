// Each Node that a gate starts loads this file. That Node may be old, so the folder is plain JavaScript.
// It adds no flag and no reporter to a runner, since either would displace the team's own. It only listens.
const EventEmitter = require('events');

const DIR = process.env.DECK_REPORTS;
const program = (process.argv[1] || '').replace(/^.*\/|\.[cm]?js$/g, '');
let isTaken = false;

/** Takes this file out of what the processes that this one starts will load. */
function leave() {
  const rest = (process.env.NODE_OPTIONS || '').replace(`--require="${__filename}"`, '').trim();
  if (rest) process.env.NODE_OPTIONS = rest;
  else delete process.env.NODE_OPTIONS;
}

/** Only the outermost runner reports: one that a test starts is that test's business. */
function take(runner, subject) {
  if (isTaken || !process.env.DECK_REPORTS) return;
  isTaken = true;
  delete process.env.DECK_REPORTS;
  leave();
  try {
    const getTests = require('./runners.cjs')[runner](subject);
    process.on('exit', (code) => require('./junit.cjs').write(DIR, () => getTests(code)));
  } catch {
    // A runner that has changed inside runs as it would have, with no report.
  }
}

if (!DIR || program === 'next') {
  // Next.js keeps only one of several --require options for its workers, which must be the team's.
  if (DIR) leave();
} else if (program === 'vitest') take('vitest');
else if (program === 'jest' || /react-scripts\/scripts\/test/.test(process.argv[1])) take('jest');
else {
  const { init } = EventEmitter;
  EventEmitter.init = function (...args) {
    const result = init.apply(this, args);
    const kind = this.constructor && this.constructor.name;
    if (kind === 'TestsStream') take('node', this);
    if (/^(ParallelBuffered)?Runner$/.test(kind) && this.runSuite && /mocha/.test(process.argv[1])) take('mocha', this);
    return result;
  };
}

// Under a name that is no file, the team's coverage leaves this folder out.
//# sourceURL=deck:preload
