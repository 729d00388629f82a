import { expect, test } from 'vitest';
import { shop } from '@/e2e/support/shop';

test.each(['spec', 'tap'])(
  "a bundle shows the assertion that a %s report's stack pushes out of the last lines",
  async (reporter) => {
    const box = shop({
      repos: { web: { path: 'web' } },
      files: { 'web/sum.test.js': "require('node:test')('adds', () => require('node:assert').equal(1 + 1, 3));" },
      gates: [{ id: 'unit', per_repo: `node --test --test-reporter=${reporter}` }],
    });
    box.change('web');
    await box.run();
    expect((await box.bundle()).verification.gates[0].checks[0].tail).toMatch(/adds.*2 == 3/s);
  },
);
