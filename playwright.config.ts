import { defineConfig } from '@playwright/test';
import { findChromium } from './scripts/support/browser.mjs';

export default defineConfig({
  testDir: 'e2e/web',
  testMatch: '*.spec.ts',
  // Playwright empties this folder, and the reports of both suites are beside it.
  outputDir: 'test-results/web',
  // Each worker runs a browser and a server, and a CI job has two cores.
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  forbidOnly: true,
  reporter: 'list',
  use: {
    actionTimeout: 30_000,
    viewport: { width: 1360, height: 900 },
    screenshot: 'only-on-failure',
    launchOptions: {
      executablePath: findChromium(),
      // Chromium calls home unless told not to.
      args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
    },
  },
});
