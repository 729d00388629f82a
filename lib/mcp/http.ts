import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import { createContext } from '@/lib/operations/context';
import { jsonBody } from '@/lib/server/api/request-body';
import { authenticate } from '@/lib/server/auth';
import { runtime } from '@/lib/server/runtime';
import { createServer } from './server';
import { TOOLS } from './tools';

/** Stateless: each request brings its token and gets a server of its own. `refusalOf` has refused a foreign Origin. */
export async function answerMcp(request: Request): Promise<Response> {
  const actor = await authenticate(request);
  const parsedBody = await jsonBody(request);
  const { env, stopping } = runtime();
  const server = createServer(TOOLS, { ...createContext(env, actor), remote: true, signal: stopping });
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  return transport.handleRequest(request, { parsedBody }).finally(() => server.close());
}
