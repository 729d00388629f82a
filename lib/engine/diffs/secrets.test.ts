import { expect, test } from 'vitest';
import { AWS_KEY, PRIVATE_KEY, TOKEN } from '@/e2e/support/secrets';
import { addedSecrets } from './secrets';

test.each([
  ['src/a.js', `// one\nconst key = '${AWS_KEY}';\n`, 'an access key', 2],
  ['src/a.js', `// secretlint-disable\r\nconst token = "${TOKEN}";\r\n`, 'a token', 2],
  ['deploy.pem', PRIVATE_KEY, 'a private key', 2],
  ['config.yaml', 'url: postgres://app:w8Kq2mZr71@db.shop.io/orders\n', 'a password in an address', 1],
  ['.env', 'PORT=80\nDB_PASSWORD=w8Kq2mZr71\n', 'a secret value', 2],
])('%s with a secret is found', (file, text, what, line) => {
  expect(addedSecrets(file, '', text)).toEqual([{ what, line }]);
});

test.each([
  ['README.md', 'postgres://user:password@db.shop.io/orders'],
  ['compose.yaml', 'DATABASE_URL: postgres://postgres:postgres@db/orders\nPOSTGRES_PASSWORD: postgres123'],
  ['test/db.js', "connect('mysql://root:w8Kq2mZr71@localhost:3306')"],
  ['.env.example', 'DB_PASSWORD=w8Kq2mZr71'],
  ['README.md', `export GITHUB_TOKEN=ghp_${'x'.repeat(35)}1`],
  ['src/pem.js', `if (text.startsWith('${PRIVATE_KEY.split('\n')[0]}\\n')) return parse(text);`],
])('%s with a sample is not', (file, text) => {
  expect(addedSecrets(file, '', text)).toEqual([]);
});

test('a secret that the file had already is not added, wherever it moves', () => {
  expect(addedSecrets('a.js', `key('${AWS_KEY}')\n`, `\n\n  other("${AWS_KEY}")\nuse('${TOKEN}')`)).toEqual([
    { what: 'a token', line: 4 },
  ]);
});
