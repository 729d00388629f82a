/** Those of every other subject. esbuild has no `import.meta.glob`, so scripts/build-cli.mjs lists them for the CLI. */
export const MODULES: object[] = Object.values(
  import.meta.glob<object>(
    ['/lib/operations/*/**/*.ts', '!/lib/operations/activity/**', '!/lib/operations/**/*.test.ts'],
    {
      eager: true,
    },
  ),
);
