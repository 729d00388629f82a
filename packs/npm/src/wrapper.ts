// A gate such as "npm ci && npm test" would put the published versions back. So the package manager is wrapped on the
// gates' PATH, and a plain install of the root leaves it installed and linked.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { quote } from 'shlex';
import type { Root } from './root';

const FOLDER = 'deck-npm-wrapper';

/** With any other word, the install does something else, and is left to the real program. */
const HARMLESS =
  '--(frozen-lockfile|pure-lockfile|immutable|no-audit|no-fund|no-progress|prefer-offline|offline|silent|quiet|ignore-scripts|legacy-peer-deps|non-interactive|loglevel=[a-z]+)';

export const withoutWrapper = (dirs: string): string =>
  dirs
    .split(':')
    .filter((dir) => path.basename(dir) !== FOLDER)
    .join(':');

/** Returns the folder that holds it. */
export function writeWrapper(root: Root): string {
  const [dir, request] = [root.inStore(FOLDER), root.inStore('link.json')];
  const step = `DECK_REQUEST=${quote(request)} DECK_ANSWER= ${quote(process.execPath)} ${quote(process.argv[1] ?? '')}`;
  const isRoot = [...root.packages.keys()].map((each) => `. -ef ${quote(each)}`).join(' || ');
  const script = `#!/usr/bin/env bash
plain='^ (ci|clean-install|install|i)${root.program === 'yarn' ? '?' : ''}( ?${HARMLESS})*$'
if [[ " $*" =~ $plain && (${isRoot}) ]]; then
  cd ${quote(root.dir)} || exit
  ${step} prove 2>/dev/null && exec echo 'deck has installed the dependencies, and linked the changed ones.'
  ${step} prepare && ${step} link
  exit
fi
# The next on PATH may be another root's wrapper.
program=
while read -r each; do
  if [[ $each -ef $0 ]]; then program=; else program=\${program:-$each}; fi
done < <(type -ap ${root.program})
[[ $program ]] && exec "$program" "$@"
echo '${root.program} is not installed' >&2
exit 127
`;
  mkdirSync(dir, { recursive: true });
  writeFileSync(request, JSON.stringify(root.request));
  writeFileSync(path.join(dir, root.program), script, { mode: 0o755 });
  return dir;
}
