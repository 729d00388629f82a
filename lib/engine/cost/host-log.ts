import { appendFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { isFile, readFileEnd } from '@/lib/system/files';
import { parseObject } from '@/lib/system/json-lines';

/** The host's running figures for a session, as the status line was told them. */
interface HostSample {
  session: string;
  usd: number;
  input: number | null;
  output: number | null;
  lines_added: number | null;
  lines_removed: number | null;
}

const REPEAT_MS = 60_000;
const END_BYTES = 4096;

export const samplesFile = (stateDir: string): string => path.join(stateDir, 'cost', 'samples.jsonl');

/** The status line redraws several times a second, so a figure that stands still is logged once a minute. */
export function logHostSample(stateDir: string, sample: HostSample): void {
  const file = samplesFile(stateDir);
  const end = isFile(file) ? readFileEnd(file, END_BYTES).text : '';
  const last = end
    .split('\n')
    .map(parseObject)
    .findLast((each) => each?.session === sample.session);
  if (last?.usd === sample.usd && Math.abs(Date.now() - Date.parse(String(last.at))) < REPEAT_MS) return;
  mkdirSync(path.dirname(file), { recursive: true });
  // The host kills a status line that is late, which can leave half a line.
  const start = end === '' || end.endsWith('\n') ? '' : '\n';
  appendFileSync(file, `${start}${JSON.stringify({ at: new Date().toISOString(), ...sample })}\n`);
}
