import { stringify } from 'yaml';

/**
 * Writes `tests.txt` as JUnit. A line there is a test's name, after `skip `, `fail `, `retry ` or `flaky ` where it does
 * not just pass. A flaky one fails while the root's folder has a neighbour `bad-day`, which is outside every input.
 */
const RUNNER = `const fs = require('fs');
const escaped = (text) => text.replace(/[<&"]/g, (sign) => '&#' + sign.charCodeAt(0) + ';');
const cases = fs.readFileSync('tests.txt', 'utf8').trim().split('\\n').map((line, at) => {
  const [, kind, name] = /^(?:(skip|fail|retry|flaky) )?(.*)$/.exec(line);
  const fails = kind === 'fail' || (kind === 'flaky' && fs.existsSync('../../bad-day'));
  if (fails) process.exitCode = 1;
  const inner = { skip: '<skipped/>', retry: '<flakyFailure message="it was late"/>' }[kind] ?? '';
  return '<testcase name="' + escaped(name) + '" file="tests.txt" line="' + (at + 1) + '">' +
    (fails ? '<failure message="expected 119, got &lt;b>100&lt;/b>"/>' : inner) + '</testcase>';
});
fs.writeFileSync('junit.xml', '<testsuites>' + cases.join('') + '</testsuites>');
`;

export const TESTS_GATE = { id: 'unit', per_repo: `'${process.execPath}' run.cjs`, reports: ['junit.xml'] };

export const testList = (...lines) => ({ 'tests.txt': `${lines.join('\n')}\n` });

/** The files of a repository with those tests. */
export const testedRepo = (...lines) => ({ 'run.cjs': RUNNER, '.gitignore': 'junit.xml\n', ...testList(...lines) });

/** Fills a sandbox with the repositories `web` and `docs`, of which `web` has tests, and puts that on a branch of T-1. */
export function testedShop(box, ...lines) {
  box.write({
    '.deck/workspace.yaml': stringify({ repos: { web: { path: 'web' }, docs: { path: 'docs' } }, packs: ['pack'] }),
    'pack/config/gates.yaml': stringify({ gates: [{ ...TESTS_GATE, only_repos: ['web'] }] }),
  });
  box.initRepos('web', 'docs');
  box.commit('web', 'Add tests', testedRepo(...lines));
  box.git('web', 'switch', '-q', '-c', 'T-1-tax');
  return box;
}
