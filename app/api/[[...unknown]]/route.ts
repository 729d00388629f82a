import { everyMethod } from '@/lib/server/api/route';
import { DeckError } from '@/lib/system/errors';

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = everyMethod(() => (request) => {
  const next =
    '/api/v1/openapi.json and the page /reference list the routes. Percent-encode an id in a path: fix/a is written fix%2Fa.';
  throw new DeckError('not_found', `There is no route ${new URL(request.url).pathname}.`, next);
});
