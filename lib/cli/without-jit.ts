import * as z from 'zod';

// zod compiles each schema on its first use, which one small answer never pays back. It reads this as a schema is made.
z.config({ jitless: true });
