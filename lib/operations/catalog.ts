import { type Operation, operationsIn } from './operation';

/** Found by the bundler, so that none can be forgotten. The CLI loads its operations one by one, and never this. */
export const OPERATIONS: readonly Operation[] = operationsIn(
  Object.values(import.meta.glob<object>(['./*/**/*.ts', '!./**/*.test.ts'], { eager: true })),
);
