import { serve } from '@/packs/support/script';
import { link } from './link';
import { prepare } from './prepare';
import { prove } from './prove';
import { read } from './read';
import { runTests } from './test';

// The wrapper of `go` calls the first.
void (process.argv[2] === 'test' ? runTests(process.argv.slice(3)) : serve({ read, prepare, link, prove }));
