import { tolerateClosedPipes, writeTo } from '@/lib/text/output';
import { drawStatusLine, readHostSession } from './draw';

// The entry of a plain `deck statusline`, built apart: the host runs it several times a second.
const env = { cwd: process.cwd(), vars: process.env };
// The host may have stopped listening.
tolerateClosedPipes();
void drawStatusLine(env, readHostSession(), !process.argv.includes('--no-color')).then((rows) => {
  writeTo('stdout', `${rows.join('\n')}\n`);
});
