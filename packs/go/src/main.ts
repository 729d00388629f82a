import { serve } from '@/packs/support/script';
import { link } from './link';
import { prepare } from './prepare';
import { prove } from './prove';
import { read } from './read';

void serve({ read, prepare, link, prove });
