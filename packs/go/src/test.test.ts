import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { modeOf } from './test';
import { Printer } from './test-output';

const fixture = (name) =>
  readFileSync(`${import.meta.dirname}/../../../lib/engine/test-reports/fixtures/${name}`, 'utf8');

test('the events of a run are printed as Go prints that run without -json', () => {
  const printed = { stdout: '', stderr: '' };
  const [stdout, stderr] = ['stdout', 'stderr'].map((name) => ({
    write(text) {
      printed[name] += text;
    },
  }));
  const printer = new Printer(modeOf(['./...']), stdout, stderr);
  for (const line of fixture('go.jsonl').trimEnd().split('\n')) printer.print(line);
  printer.finish();
  const timeless = (text) => text.replace(/[\d.]+s\b/g, '');
  expect(timeless(printed.stderr + printed.stdout)).toBe(timeless(fixture('go-of-jsonl.txt')));
});

test('a command that does other work than testing is left as it is', () => {
  for (const flag of ['-bench=.', '-fuzz', '-c', '-list']) expect(modeOf([flag, '.'])).toBeNull();
  expect(modeOf(['-run', 'X', '-args', '-c'], '-v')).toEqual({ isJson: false, isVerbose: true, namesPackages: false });
});
