import { serve } from '@/packs/support/script';
import { read } from './read';

void serve({ read });
