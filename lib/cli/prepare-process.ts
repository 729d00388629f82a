import path from 'node:path';
import { deckHome } from '@/lib/engine/workspace/selection';
import { cacheYamlOnDisk } from '@/lib/system/yaml-cache';
import { tolerateClosedPipes } from '@/lib/text/output';

/** Settings for a process that answers once and ends. */
export function prepareProcess(): void {
  tolerateClosedPipes();
  const dir = (): string => path.join(deckHome({ cwd: process.cwd(), vars: process.env }), 'cache', 'yaml');
  // The build puts in a digest of deck's source.
  const build = process.env.DECK_BUILD;
  // The demo leaves nothing outside its folder.
  if (build && process.argv[2] !== 'demo') cacheYamlOnDisk(dir, build);
}
