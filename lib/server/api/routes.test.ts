import { Validator } from '@seriousme/openapi-schema-validator';
import { expect, test } from 'vitest';
import { idOf, jsonSchemaOf, openApiDocument } from './openapi';
import { ROUTES as routes } from './routes';

test('every route has an id of its own', () => {
  expect(new Set(routes.map(idOf)).size).toBe(routes.length);
});

test('a request can give all that its operation requires', () => {
  const unreachable = routes.flatMap(({ input, path, query = [], body = [] }) => {
    const required = (input && jsonSchemaOf(input, 'input').required) ?? [];
    return required
      .filter((name) => !path.includes(`{${name}}`) && ![...query, ...body].includes(name))
      .map((name) => `${path} ${name}`);
  });
  expect(unreachable).toEqual([]);
});

test('a route that takes a page or a cursor links to its next page', () => {
  const unlinked = routes.filter(
    ({ query = [], paged }) => !paged && query.some((name) => /^(page|before|offset)$/.test(name)),
  );
  // A log is read in both directions, by byte.
  expect(unlinked.map(({ path }) => path)).toEqual(['/runs/{id}/log']);
});

test('the document is valid OpenAPI 3.1', async () => {
  const document = JSON.parse(JSON.stringify(openApiDocument(routes)));
  expect(await new Validator().validate(document)).toEqual({ valid: true });
});
