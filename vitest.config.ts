import { defineConfig } from 'vitest/config';

export default defineConfig({
  resolve: { alias: { '@': import.meta.dirname } },
  test: {
    include: ['{lib,db,components,app,packs}/**/*.test.{ts,tsx}', 'e2e/cli/**/*.test.ts'],
    tags: [
      { name: 'slow', description: 'Run by "npm run test:slow", and left out of "npm test".' },
      { name: 'soak', description: 'Run by "npm run soak" alone.' },
    ],
    setupFiles: ['e2e/support/clean-environment.ts'],
    // Tests start real processes, and share two cores with the rest of a CI job.
    testTimeout: 120_000,
    // Vitest would leave one of two cores idle.
    maxWorkers: '100%',
    // Tests keep their state in temporary folders and mock no module, so files may share what a worker has loaded.
    isolate: false,
    hookTimeout: 120_000,
    // A poll ends with its condition. The default of a second would measure the machine.
    expect: { poll: { timeout: 60_000 } },
    coverage: { include: ['lib/**/*.ts', 'db/**/*.ts'], reporter: ['text-summary'] },
  },
});
