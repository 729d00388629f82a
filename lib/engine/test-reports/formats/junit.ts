import type { XmlElement } from '@rgrove/parse-xml';
import { lineNumber, type Parsed, type ParsedTest, requireFewTests, requireShallow } from './parsed';
import { childrenOf } from './xml';

const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|py|rb|php|feature)$/;
const CLASS_NAME = /^[\w$]+(?:\.[\w$]+)*$/;

export function parseJunit(root: XmlElement): Parsed {
  const tests: ParsedTest[] = [];
  const visit = (suite: XmlElement, above: readonly XmlElement[]): void => {
    requireShallow(above.length);
    const [suites, first] = [suite.name === 'testsuite' ? [...above, suite] : above, tests.length];
    for (const child of childrenOf(suite, 'testsuite', 'testcase')) {
      if (child.name === 'testsuite') visit(child, suites);
      else requireFewTests(tests.push(testOf(child, suites)));
    }
    // A suite whose set-up failed may have no case to show for it.
    const { failures, errors, name } = suite.attributes;
    const own = childrenOf(suite, 'failure', 'error');
    const isUnexplained = Number(failures ?? 0) + Number(errors ?? 0) > 0 && tests.slice(first).every(hasPassed);
    if (own.length > 0 || isUnexplained)
      tests.push({ titles: [name || '(a suite)'], status: 'failed', message: messageOf(own) });
  };
  visit(root, []);
  return { tests };
}

const hasPassed = ({ status }: ParsedTest): boolean => status === 'passed';

function testOf(element: XmlElement, suites: readonly XmlElement[]): ParsedTest {
  const { name = '', classname = '', file, line, status: given } = element.attributes;
  const [failures, skips, retries] = [
    childrenOf(element, 'failure', 'error'),
    childrenOf(element, 'skipped'),
    childrenOf(element, 'flakyFailure', 'flakyError'),
  ];
  // Node marks a failing `todo` test as both.
  const isFailed = failures.length > 0 && !skips.some(({ attributes }) => attributes.type === 'todo');
  const isSkipped = skips.length > 0 || /^(?:skipped|disabled|notrun)$/.test(given ?? '');
  const status = isFailed ? 'failed' : isSkipped ? 'skipped' : retries.length > 0 ? 'flaky' : 'passed';
  const suiteFile = suites.findLast(({ attributes }) => attributes.file)?.attributes.file;
  return {
    titles: titlesOf(name, classname, suites),
    status,
    files: [file ?? [], suiteFile ?? [], filesOfClass(classname)].flat(),
    line: lineNumber(line),
    message: messageOf(isFailed ? failures : isSkipped ? skips : retries),
  };
}

/** Runners put a class, a file, the title again or a constant into `classname`. */
function titlesOf(name: string, classname: string, suites: readonly XmlElement[]): string[] {
  if (SOURCE_FILE.test(classname) && !CLASS_NAME.test(classname.replace(/\.(test|spec)\./, '/')))
    return name.split(' > ');
  if (classname === '' || classname === 'test') return [...suites.map(({ attributes }) => attributes.name ?? ''), name];
  return classname === name ? [name] : [classname, name];
}

function filesOfClass(classname: string): string[] {
  const asFile = SOURCE_FILE.test(classname) ? [classname] : [];
  if (!CLASS_NAME.test(classname) || classname === 'test') return asFile;
  const parts = classname.replace(/\$.*/, '').split('.');
  const [whole, outer] = [parts.join('/'), parts.slice(0, -1).join('/')];
  return [...asFile, ...['java', 'kt', 'scala', 'groovy', 'py'].map((type) => `${whole}.${type}`), `${outer}.py`];
}

function messageOf(elements: readonly XmlElement[]): string | undefined {
  const texts = elements.map(({ attributes: { message = '' }, text }) => {
    const [summary, body] = [message === 'true' ? '' : message.trim(), text.trim()];
    return body.slice(0, 200).includes(summary.slice(0, 100)) ? body : `${summary}\n${body}`;
  });
  return texts.join('\n').trim() || undefined;
}
