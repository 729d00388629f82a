import { gunzipSync, gzipSync } from 'node:zlib';

/** For a large value that is stored once and read whole. */
export const pack = (value: unknown): Buffer => gzipSync(JSON.stringify(value));

export const unpack = <T>(content: Buffer): T => JSON.parse(gunzipSync(content).toString());
