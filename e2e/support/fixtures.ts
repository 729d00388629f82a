import { onTestFinished } from 'vitest';
import { call } from '@/lib/operations/call';
import { createContext } from '@/lib/operations/context';
import { Sandbox } from './sandbox';

/** A sandbox that is removed when the Vitest test ends. */
export function sandbox(files = {}) {
  const box = new Sandbox(files);
  onTestFinished(() => box.remove());
  return box;
}

/** Calls an operation in this process, as a fresh command would. */
export function callIn(box, operation, input = {}, { role = 'admin', ...where } = {}) {
  return call(operation, createContext(box.env(where), { name: 'Ada', role }), input);
}
