import { appendFileSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { mountTask, saveMount } from '@/lib/operations/mounts/mount';
import { unmountTask } from '@/lib/operations/mounts/unmount';
import { callIn } from './fixtures';
import { SHARED_PACK, shop } from './shop';

export const API_PACK = 'packs/_repos/api';

/** `lib` impacts `api`, which is coupled with `ops`. The shared pack and that of `api` have one of everything. */
export function mountable({ files = {}, ...more } = {}) {
  const box = shop({
    repos: { lib: { path: 'lib', impacts: ['api'] }, api: { path: 'api', couples: ['ops'] }, ops: { path: 'ops' } },
    files: {
      [`${SHARED_PACK}/CLAUDE.md`]: '# Team\n\nBe brief.\n',
      [`${SHARED_PACK}/rules/tone.md`]: '# Tone\n\nNo jokes.\n',
      [`${API_PACK}/rules/errors.md`]: '---\npaths: ["src/**/*.{ts,tsx}"]\n---\n# Errors\n\nGive a code.\n',
      [`${API_PACK}/agents/critic.md`]: '---\nname: critic\ndescription: Finds fault\n---\nFind fault.\n',
      [`${API_PACK}/skills/release/SKILL.md`]: '---\ndescription: Ship it\n---\nTag, then push.\n',
      [`${API_PACK}/skills/release/scripts/check.sh`]: 'true\n',
      [`${API_PACK}/config/mount.yaml`]:
        'plugin: kit@shop\nmarketplace: { name: shop, source: { source: github, repo: acme/kit } }\n',
      ...files,
    },
    ...more,
  });
  const as = (operation) => (input, where) => callIn(box, operation, { task: 'T-1', ...input }, where);
  return Object.assign(box, {
    mount: as(mountTask),
    save: as(saveMount),
    unmount: as(unmountTask),
    append: (file, text) => appendFileSync(box.path(file), text),
    status: (dir = 'api') => box.git(dir, 'status', '--porcelain', '--untracked-files=all'),
  });
}

/** Every file and folder outside deck's state and the packs, with git's exclude files. */
export function treeOf(box, skipped = ['.deck', 'packs']) {
  const walk = (dir) =>
    readdirSync(dir).flatMap((name) => {
      const file = join(dir, name);
      if (skipped.includes(name) || (dir.endsWith('/.git') && name !== 'info')) return [];
      const key = relative(box.root, file);
      return lstatSync(file).isDirectory() ? [[key, 'folder'], ...walk(file)] : [[key, readFileSync(file, 'latin1')]];
    });
  return Object.fromEntries(walk(box.root));
}
