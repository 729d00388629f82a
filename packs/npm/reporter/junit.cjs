const { writeFileSync } = require('fs');

const ELEMENTS = { failed: 'failure', skipped: 'skipped', flaky: 'flakyFailure' };

const escaped = (text) => String(text).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

function caseOf({ titles, status, file, line, message }) {
  const element = ELEMENTS[status];
  const body = element ? `<${element}>${escaped(String(message || '').slice(0, 20000))}</${element}>` : '';
  const place = `${file ? ` file="${escaped(file)}"` : ''}${line ? ` line="${line}"` : ''}`;
  return `<testcase name="${escaped(titles.filter(Boolean).join(' › '))}"${place}>${body}</testcase>\n`;
}

/** `getTests` gives null where the runner did something else than run tests. */
exports.write = (dir, getTests) => {
  try {
    const tests = getTests();
    if (!tests) return;
    writeFileSync(
      `${dir}/node-${process.pid}-${Date.now()}.xml`,
      `<testsuites>\n${tests.map(caseOf).join('')}</testsuites>\n`,
    );
  } catch {
    // The command's own outcome must not depend on its report.
  }
};

//# sourceURL=deck:junit
