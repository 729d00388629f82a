import { expect, test } from 'vitest';
import { hrefs, idFromSegment, pageNumber } from './hrefs';

test.each(['#31', 'fix/a', '100%', '%41', '@shop/ui', 'a b?c=d&e', 'größe'])('%s survives a path and a query', (id) => {
  const url = new URL(hrefs.bundle(id, { repo: [id, 'other'], empty: '', absent: null }), 'http://localhost');
  expect(url.pathname.split('/').map(idFromSegment)).toEqual(['', 'bundles', id]);
  expect([...url.searchParams]).toEqual([
    ['repo', id],
    ['repo', 'other'],
  ]);
});

test('a page number that is none means the first page', () => {
  expect(['3', '0', '-1', '1.5', 'x', undefined].map(pageNumber)).toEqual([3, 1, 1, 1, 1, 1]);
});
