// One repository with one gate, for the tests of what real runners report.
import { shop } from './shop';

export function runnerShop(files, gate = {}) {
  const box = shop({
    repos: { app: { path: 'app' } },
    files: Object.fromEntries(Object.entries(files).map(([file, text]) => [`app/${file}`, text])),
  });
  return Object.assign(box, {
    /** Makes this the gate's command, runs it, and gives its check. */
    async check(command, more = {}, input = {}) {
      box.setGates([{ id: 'unit', per_repo: command, ...gate, ...more }]);
      return (await box.run(input)).gates[0].cells[0];
    },
  });
}

/** Each test as one line. */
export const listed = (tests) => tests.map(({ name, file, line }) => `${name} (${file}:${line})`);
