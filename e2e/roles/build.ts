import { readFileSync } from 'node:fs';
import { PACKAGE_ROOT } from '../support/sandbox';

const manifest = (name) => JSON.parse(readFileSync(`${PACKAGE_ROOT}/dist/web/.next/server/${name}.json`, 'utf8'));
const urlOf = (entry) => entry.replace(/^app|\/\([^)]*\)|\/(page|route)$/g, '') || '/';

/** Every page, route and server action that the production build serves. */
export function readBuild() {
  const urls = Object.keys(manifest('app-paths-manifest'))
    .map(urlOf)
    .filter((url) => !url.startsWith('/_') && url !== '/api/[[...unknown]]');
  const actions = Object.entries(manifest('server-reference-manifest').node).map(([id, action]) => ({
    id,
    name: `${action.filename}#${action.exportedName}`,
    page: urlOf(Object.keys(action.workers)[0]),
  }));
  const isApi = (url) => url.startsWith('/api/v1/');
  // It is no page, and speaks no REST. e2e/cli/mcp.test.ts holds it to the roles.
  const pages = urls.filter((url) => !isApi(url) && url !== '/api/mcp');
  return { routes: urls.filter(isApi), pages, actions };
}
