// Makes a root's environment, and brings a kept one back to what a new one would hold.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { RootRequest, StepAnswer } from '@/lib/engine/ecosystems/protocol';
import { type Distribution, Environment } from './environment';
import { installAll, reinstallFolders } from './install';
import { readIfThere } from './project';
import { selectAll } from './selection';
import { addStandIns } from './stand-ins';

const RECORD = 'prepared.json';
/** What was asked for, and what was installed for it. */
const recordSchema = z.object({ asked: z.string(), installed: z.array(z.string()) });

export function prepare(request: RootRequest): Partial<StepAnswer> {
  const env = new Environment(process.cwd(), request.store);
  env.create();
  installAll(env, request);
  addStandIns(env, request);
  writeRecord(env, request);
  return { path: env.path, vars: env.activate(request) };
}

/** What an earlier link or gate has installed could make this change pass, so it does not stay. */
export function refresh(request: RootRequest): Partial<StepAnswer> | undefined {
  const { store } = request;
  const env = new Environment(process.cwd(), store);
  const record = readIfThere(path.join(store, RECORD), (file) =>
    recordSchema.parse(JSON.parse(readFileSync(file, 'utf8'))),
  );
  const found = unlinkedIn(env, request);
  const ids = new Set(found.map(idOf));
  if (record?.asked !== askedIn(env, request) || !record.installed.every((id) => ids.has(id))) {
    for (const name of readdirSync(store)) rmSync(path.join(store, name), { recursive: true });
    return prepare(request);
  }
  env.remove(found.filter((each) => !record.installed.includes(idOf(each))).map(({ name }) => name));
  reinstallFolders(env, request);
  writeRecord(env, request);
  return undefined;
}

const idOf = ({ name, version, folder, isEditable }: Distribution): string =>
  JSON.stringify([name, version, folder, isEditable]);

const unlinkedIn = (env: Environment, { links }: RootRequest): Distribution[] =>
  env.installed().filter(({ name }) => !links.some((link) => link.name === name));

/** It covers the folders in other checkouts, whose manifests are none of this one's. */
const askedIn = ({ root }: Environment, request: RootRequest): string =>
  JSON.stringify(selectAll(root, request).map(({ project, requirements }) => [project.dir, requirements]));

function writeRecord(env: Environment, request: RootRequest): void {
  env.write(RECORD, JSON.stringify({ asked: askedIn(env, request), installed: unlinkedIn(env, request).map(idOf) }));
}
