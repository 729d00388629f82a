import path from 'node:path';

// In-process tests find the core pack and the migrations as the bin would.
process.env.DECK_PACKAGE_ROOT = path.join(import.meta.dirname, '..', '..');
