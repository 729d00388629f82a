import { expect, test } from 'vitest';
import { localDestination } from './destination';
import { refusalOf } from './request-guard';

const local = { host: '127.0.0.1', publicUrl: null };
const proxied = { host: '127.0.0.1', publicUrl: new URL('https://deck.example.com:8443') };
const own = '127.0.0.1:3000';

test.each([
  ['GET', { host: own }, local, undefined],
  ['GET', { host: '[::1]:3000' }, local, undefined],
  ['GET', { host: 'LOCALHOST:3000' }, local, undefined],
  ['GET', {}, local, 'forbidden'],
  ['GET', { host: 'localhost.example.com' }, local, 'forbidden'],
  ['GET', { host: 'deck.example.com' }, local, 'forbidden'],
  ['GET', { host: 'deck.example.com' }, proxied, undefined],
  ['POST', { host: own }, local, undefined],
  ['POST', { host: own, origin: `http://${own}` }, local, undefined],
  ['POST', { host: own, origin: 'http://127.0.0.1:4000' }, local, 'forbidden'],
  ['POST', { host: own, origin: 'null' }, local, 'forbidden'],
  ['DELETE', { host: own, 'sec-fetch-site': 'same-site' }, local, 'forbidden'],
  ['POST', { host: own, origin: 'https://deck.example.com:8443' }, proxied, undefined],
  ['POST', { host: 'deck.example.com', origin: 'https://deck.example.com:8443' }, proxied, undefined],
  ['POST', { host: own, origin: 'https://other.example.com' }, proxied, 'forbidden'],
  ['POST', { host: own, 'content-length': '2000000' }, local, 'limit'],
])('%s with %j', (method, headers, addresses, code) => {
  expect(refusalOf({ method, url: '/', headers }, addresses)?.code).toBe(code);
});

test.each([
  ['/bundles/fix%2Fa?tab=1&_rsc=x', '/bundles/fix%2Fa?tab=1'],
  ['https://example.com/', '/'],
  ['//example.com', '/'],
  ['/\\example.com', '/'],
  ['/.//example.com', '/'],
  ['/sign-in?next=/sign-in', '/'],
  [null, '/'],
])('after sign-in, %s leads to %s', (asked, destination) => {
  expect(localDestination(asked)).toBe(destination);
});
