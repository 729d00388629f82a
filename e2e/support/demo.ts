import { cpSync, existsSync, mkdirSync, renameSync } from 'node:fs';
import path from 'node:path';
import { lock } from 'proper-lockfile';

/** Fills a sandbox with the demo. The first test to ask makes it, and leaves a copy at `kept` for the others. */
export async function fillWithDemo(box, kept = process.env.DECK_TEST_DEMO) {
  const make = async () => {
    const { code, stderr } = await box.deck('demo .');
    if (code !== 0) throw new Error(`deck demo failed: ${stderr}`);
  };
  if (!kept) return make();
  mkdirSync(path.dirname(kept), { recursive: true });
  const release = await lock(kept, { realpath: false, retries: { retries: 1000, minTimeout: 200, maxTimeout: 200 } });
  try {
    if (existsSync(kept)) return cpSync(kept, box.root, { recursive: true });
    await make();
    cpSync(box.root, `${kept}.part`, { recursive: true });
    renameSync(`${kept}.part`, kept);
  } finally {
    await release();
  }
}
