import { askTool, serve } from '@/packs/support/script';
import { build } from './build';
import { prepare, refresh } from './install';
import { link } from './link';
import { prove } from './prove';
import { read } from './read';
import { Root } from './root';
import { withoutWrapper } from './wrapper';

process.env.PATH = withoutWrapper(process.env.PATH ?? '');
// With this, an install would leave out what the gates need.
if (process.env.NODE_ENV === 'production') Reflect.deleteProperty(process.env, 'NODE_ENV');

void serve({
  read,
  prepare: async (request) => prepare(await Root.open(request)),
  refresh: async (request) => refresh(await Root.open(request)),
  link: async (request) => link(await Root.open(request)),
  prove: async (request) => prove(await Root.open(request)),
  build,
  async versions() {
    const root = await Root.open({ packages: [], links: [], store: '' });
    console.log(`node ${askTool('node', ['--version']).trim().replace(/^v/, '')}`);
    console.log(`${root.program} ${root.ask(['--version'])}`);
  },
});
