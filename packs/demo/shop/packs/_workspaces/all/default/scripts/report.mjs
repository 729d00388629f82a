// A reporter for Node's test runner: short, coloured, and the same on every version of Node.
import path from 'node:path';
import { inspect } from 'node:util';

const paint = (code) => (text) => `\x1b[${code}m${text}\x1b[0m`;
const [red, green, dim] = [31, 32, 2].map(paint);

export default async function* report(events) {
  let [passed, failed] = [0, 0];
  for await (const { type, data } of events) {
    if (type === 'test:pass' && data.skip) {
      yield `${dim(`- ${data.name} (skipped)`)}\n`;
    } else if (type === 'test:pass') {
      passed++;
      yield `${green('✔')} ${data.name}\n`;
    } else if (type === 'test:fail') {
      failed++;
      yield `${red(`✖ FAIL ${data.name}`)}\n${explain(data)}\n`;
    } else if (type === 'test:coverage') {
      // The repository's own code, not that of the neighbours it imports.
      const own = data.summary.files.find((file) => file.path === path.resolve('index.mjs'));
      if (own) yield `\nline coverage: ${own.coveredLinePercent.toFixed(1)}%\n`;
    }
  }
  yield `${(failed > 0 ? red : green)(`${passed} passed, ${failed} failed`)}\n`;
}

function explain({ file, line, details }) {
  const error = details.error.cause ?? details.error;
  const lines =
    error.code === 'ERR_ASSERTION'
      ? [`expected  ${green(inspect(error.expected))}`, `actual    ${red(inspect(error.actual))}`]
      : [String(error)];
  return [...lines, dim(`at ${path.basename(file)}:${line}`)].map((text) => `    ${text}`).join('\n');
}
