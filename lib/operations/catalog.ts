import { unknownName } from '@/lib/system/nearest';
import { isRecord } from '@/lib/system/yaml-read';
import type { Operation } from './operation';

const isOperation = (value: unknown): value is Operation => isRecord(value) && 'runs' in value && 'roles' in value;

/** Found by the bundler, so that none can be forgotten. The CLI loads its operations one by one, and never this. */
const modules = import.meta.glob<Record<string, unknown>>(['./*/**/*.ts', '!./**/*.test.ts'], { eager: true });

export const OPERATIONS: readonly Operation[] = [
  ...new Set(Object.values(modules).flatMap(Object.values).filter(isOperation)),
];

const ON_RECORDS = new Map(OPERATIONS.filter(({ runs }) => runs === 'records').map((each) => [each.name, each]));

/** What a client may ask a server to run. */
export function recordsOperation(name: string): Operation {
  const operation = ON_RECORDS.get(name);
  if (!operation) throw unknownName('operation', name, ON_RECORDS.keys());
  return operation;
}
