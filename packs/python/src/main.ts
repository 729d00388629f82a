import { serve } from '@/packs/support/script';
import { link } from './link';
import { prepare, refresh } from './prepare';
import { prove } from './prove';
import { read } from './read';
import { addParts, guardOthers } from './stand-ins';
import { build } from './wheels';

// No steps: the stand-ins call these two during a gate.
if (process.argv[2] === 'add') addParts(process.argv.slice(3));
else if (process.argv[2] === 'guard') guardOthers(process.argv.slice(3));
else void serve({ read: ({ files }) => read('.', files), prepare, refresh, build, link, prove });
