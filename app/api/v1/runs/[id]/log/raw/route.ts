import { createReadStream } from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import { locateLog } from '@/lib/operations/runs/log';
import { endpoint, route } from '@/lib/server/api/route';
import { plainText } from '@/lib/server/api/text';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = route({
  GET: endpoint(locateLog, {
    about: 'The whole log, as plain text.',
    query: ['check'],
    reply: ({ file }) => plainText(Readable.toWeb(createReadStream(file)) as ReadableStream, path.basename(file)),
  }),
});
