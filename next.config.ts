import type { NextConfig } from 'next';

const root = import.meta.dirname;

const config: NextConfig = {
  output: 'standalone',
  outputFileTracingRoot: root,
  outputFileTracingExcludes: {
    // These match anywhere in a path, so a bare `dist/**` would leave out Next's own runtime.
    '*': ['node_modules/sharp/**', 'node_modules/@img/**', '.git/**', '.deck/**', '.demo/**', 'dist/web/**'],
  },
  turbopack: { root },
  images: { unoptimized: true },
  // Loading every route at the start takes seconds of processor time, and most are never asked for.
  experimental: { preloadEntriesOnStart: false },
  poweredByHeader: false,
  // `next dev` would write AGENTS.md into the project.
  agentRules: false,
  // `npm test` runs the type check as a step of its own.
  typescript: { ignoreBuildErrors: true },
};

export default config;
