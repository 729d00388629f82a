import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import semver from 'semver';
import { create } from 'tar';
import { json, startServer } from './server';

// Some package managers refuse a version that is only hours old.
const PUBLISHED_AT = '2020-01-01T00:00:00.000Z';

/**
 * The part of an npm registry that an install reads: `GET /NAME` and the tarballs, as github.com/npm/registry describes
 * them. `registry.publish(files)` takes a package's paths with their contents. For `registry.fail`, see server.ts.
 */
export async function startNpmRegistry() {
  const [packuments, tarballs] = [new Map(), new Map()];
  const server = await startServer((request) => {
    const name = decodeURIComponent(request.path).slice(1);
    if (request.method !== 'GET') return json({ error: 'Method not allowed' }, 405);
    if (tarballs.has(name))
      return { status: 200, headers: { 'content-type': 'application/octet-stream' }, body: tarballs.get(name) };
    return packuments.has(name) ? json(packuments.get(name)) : json({ error: 'Not found' }, 404);
  });

  function publish(files) {
    const manifest = JSON.parse(files['package.json']);
    const { name, version } = manifest;
    const [file, tarball] = [`${name}/-/${path.basename(name)}-${version}.tgz`, tarballOf(files)];
    const hash = (algorithm, encoding) => createHash(algorithm).update(tarball).digest(encoding);
    const dist = {
      tarball: `${server.url}/${file}`,
      shasum: hash('sha1', 'hex'),
      integrity: `sha512-${hash('sha512', 'base64')}`,
    };
    const earlier = packuments.get(name);
    const versions = { ...earlier?.versions, [version]: { ...manifest, dist } };
    const time = { created: PUBLISHED_AT, modified: PUBLISHED_AT, ...earlier?.time, [version]: PUBLISHED_AT };
    packuments.set(name, { name, versions, time, 'dist-tags': { latest: semver.rsort(Object.keys(versions))[0] } });
    tarballs.set(file, tarball);
  }
  return { ...server, publish };
}

function tarballOf(files) {
  const cwd = mkdtempSync(path.join(tmpdir(), 'deck-tarball-'));
  try {
    for (const [file, content] of Object.entries(files)) {
      mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
      writeFileSync(path.join(cwd, file), content);
    }
    return create({ cwd, prefix: 'package', gzip: true, portable: true, sync: true }, Object.keys(files)).read();
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
