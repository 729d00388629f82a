import { askTool, serve } from '@/packs/support/script';
import { build, prepare, refresh } from './build';
import { link, prove } from './link';
import { programIn } from './reactor';
import { read } from './read';

function versions(): void {
  const lines = askTool(programIn('.'), ['-B', '--version']).match(/Apache Maven [\w.-]+|Java version: [^,\s]+/g) ?? [];
  console.log(lines.join('\n'));
}

void serve({ read: ({ files }) => read('.', files), prepare, refresh, build, link, prove, versions });
