import { expect, test } from 'vitest';
import { secretsIn } from './secrets';

test('the address of a webhook is a secret, but not every setting about one', () => {
  expect(secretsIn({ SLACK_WEBHOOK_URL: 'https://chat.example/a', WEBHOOK_RETRY: 'exponential' })).toEqual([
    'https://chat.example/a',
  ]);
});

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
