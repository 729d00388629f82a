import { readFileSync } from 'node:fs';
import { PACKAGE_ROOT } from '../support/sandbox';

const manifest = (name) => JSON.parse(readFileSync(`${PACKAGE_ROOT}/dist/web/.next/server/${name}.json`, 'utf8'));
const urlOf = (entry) => entry.replace(/^app|\/\([^)]*\)|\/(page|route)$/g, '') || '/';

/** Every page and server action that the production build serves. */
export function readBuild() {
  const pages = Object.keys(manifest('app-paths-manifest'))
    .map(urlOf)
    .filter((url) => !url.startsWith('/_') && !url.startsWith('/api/'));
  const actions = Object.entries(manifest('server-reference-manifest').node).map(([id, action]) => ({
    id,
    name: `${action.filename}#${action.exportedName}`,
    page: urlOf(Object.keys(action.workers)[0]),
  }));
  return { pages, actions };
}
