// Each function starts to listen to one runner, and returns the way to get its tests when the process ends.
const { on } = require('events').prototype;
const { realpathSync } = require('fs');
const Module = require('module');
const path = require('path');
const { pathToFileURL } = require('url');

function describe(error) {
  if (!error || typeof error !== 'object') return error;
  const [message, stack] = [String(error.message || ''), String(error.stack || '')];
  return stack.includes(message) ? stack : `${message}\n${stack}`;
}

/** Listens without ever throwing into the runner. */
function listen(emitter, event, listener) {
  on.call(emitter, event, (...args) => {
    try {
      listener(...args);
    } catch {}
  });
}

/** A test ends after its subtests, and is listed beside them only where it failed and none of them did. */
exports.node = (stream) => {
  const [waiting, printed] = [[], new Map()];
  const end = (hasFailed) => (data) => {
    const { name, nesting, skip, todo, file, line, details = {} } = data;
    const inner = waiting.splice(nesting + 1).flat();
    for (const test of inner) test.titles.unshift(name);
    const status = skip || todo ? 'skipped' : hasFailed ? 'failed' : 'passed';
    if (todo) for (const test of inner) test.status = 'skipped';
    // A file that fails as a whole has its reason in what it printed.
    const isFile = nesting === 0 && path.resolve(name) === path.resolve(file || name) && /\.\w+$/.test(name);
    const { error } = details;
    const reason = (isFile && printed.get(path.resolve(name))) || describe((error && error.cause) || error);
    const message = status === 'skipped' ? [skip, todo].find((why) => typeof why === 'string') : reason;
    const isListed = hasFailed
      ? !inner.some((test) => test.status === 'failed') && !(todo && inner.length > 0)
      : inner.length === 0 && (details.type !== 'suite' || status === 'skipped');
    const own = { titles: [name], status, file: isFile ? path.resolve(name) : file, line: isFile ? 0 : line, message };
    waiting[nesting] = waiting[nesting] || [];
    for (const test of isListed ? [...inner, own] : inner) waiting[nesting].push(test);
  };
  listen(stream, 'test:pass', end(false));
  listen(stream, 'test:fail', end(true));
  listen(stream, 'test:stderr', ({ file, message }) => {
    const key = path.resolve(file);
    printed.set(key, `${printed.get(key) || ''}${message.replace(/\n?$/, '\n')}`.slice(-4000));
  });
  return () => waiting.flat();
};

exports.mocha = (runner) => {
  const tests = [];
  const add = (test, status, error) =>
    tests.push({ titles: test.titlePath(), status, file: test.file, message: describe(error) });
  listen(runner, 'pass', (test) => add(test, test.currentRetry() > 0 ? 'flaky' : 'passed'));
  listen(runner, 'fail', (test, error) => add(test, 'failed', error));
  listen(runner, 'pending', (test) => add(test, 'skipped'));
  return () => tests;
};

exports.jest = () => {
  let files = null;
  const load = Module._load;
  Module._load = function (request, ...rest) {
    const loaded = load.call(this, request, ...rest);
    if (request !== '@jest/core') return loaded;
    const runCLI = async (argv, ...more) => {
      const onlyTells = argv.listTests || argv.showConfig || argv.clearCache;
      files = onlyTells ? null : [];
      const outcome = await loaded.runCLI(argv, ...more);
      if (!onlyTells && outcome && outcome.results) files = outcome.results.testResults;
      return outcome;
    };
    return Object.create(loaded, { runCLI: { value: runCLI, enumerable: true } });
  };
  return (code) => (files && (files.length > 0 || code === 0) ? files.flatMap(testsOfJest) : null);
};

function testsOfJest({ testFilePath: file, testResults, testExecError, failureMessage }) {
  const tests = testResults.map(({ ancestorTitles, title, status, invocations, failureMessages, retryReasons }) => ({
    titles: [...ancestorTitles, title],
    status: status === 'passed' && invocations > 1 ? 'flaky' : /^(passed|failed)$/.test(status) ? status : 'skipped',
    file,
    message: [...failureMessages, ...(retryReasons || [])].join('\n'),
  }));
  return testExecError ? [...tests, { titles: [file], status: 'failed', file, message: failureMessage }] : tests;
}

/** Each of its own reporters is handed the whole of Vitest. */
exports.vitest = () => {
  let vitest;
  const load = (name) => import(pathToFileURL(path.join(realpathSync(process.argv[1]), '../dist', name)).href);
  load('node.js')
    .then((api) => (api.ReportersMap ? api : load('reporters.js')))
    .then(({ ReportersMap }) => {
      for (const { prototype } of Object.values(ReportersMap)) {
        const { onInit } = prototype;
        prototype.onInit = function (given, ...rest) {
          vitest = vitest || given;
          return onInit && onInit.call(this, given, ...rest);
        };
      }
    })
    .catch(() => {});
  return () =>
    vitest && vitest.mode !== 'benchmark'
      ? vitest.state.getFiles().flatMap((file) => testsOfVitest(file, [], file.filepath))
      : null;
};

function testsOfVitest(task, titles, file) {
  const { state, errors = [], retryCount, note } = task.result || {};
  const message = errors.map(describe).join('\n') || note;
  if (task.tasks) {
    const inner = task.tasks.flatMap((each) => testsOfVitest(each, [...titles, each.name], file));
    const own = { titles: titles.length > 0 ? titles : [file], status: 'failed', file, message };
    return state === 'fail' && errors.length > 0 ? [...inner, own] : inner;
  }
  const status = state === 'fail' ? 'failed' : state !== 'pass' ? 'skipped' : retryCount > 0 ? 'flaky' : 'passed';
  return [{ titles, status, file, line: task.location && task.location.line, message }];
}

//# sourceURL=deck:runners
