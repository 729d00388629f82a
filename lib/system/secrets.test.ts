import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seeded } from '@/e2e/support/property';
import { maskText, StreamMask, secretsIn } from './secrets';

test('finds secrets by name and in URLs, and leaves other values alone', () => {
  const vars = {
    NPM_TOKEN: 'abcdefgh',
    SSH_AUTH_SOCK: '/run/agent.sock',
    GIT_AUTHOR_NAME: 'Ada Lovelace',
    PWD: '/srv/shop',
    SHORT_KEY: 'no',
  };
  expect(secretsIn({ ...vars, PEM_KEY: 'line-one\nline-two', URL: 'https://me:pass-word@host' }).sort()).toEqual([
    'abcdefgh',
    'line-one',
    'line-one\nline-two',
    'line-two',
    'pass-word',
  ]);
});

test('a stream is masked as the whole text would be, wherever its chunks end', () => {
  const secrets = ['abababc', 'sécret', 'ababab'];
  const text = fc.array(fc.constantFrom(...secrets, 'ab', 'a', 'sé', '\n')).map((parts) => parts.join(''));
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 9 }), (whole, size) => {
      const [bytes, mask, out] = [Buffer.from(whole), new StreamMask(secrets), []];
      for (let at = 0; at < bytes.length; at += size) out.push(mask.push(bytes.subarray(at, at + size)));
      expect(Buffer.concat([...out, mask.flush()]).toString()).toBe(maskText(whole, secrets));
    }),
    seeded(500),
  );
});
