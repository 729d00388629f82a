import { expect, test } from 'vitest';
import { AWS_KEY, PRIVATE_KEY, TOKEN } from '@/e2e/support/secrets';
import { maskFile } from '@/lib/system/mask';
import { addedSecrets } from './secrets';

test.each([
  ['src/a.js', `// one\nconst key = '${AWS_KEY}';\n`, 'an access key', 2],
  ['src/a.js', `// secretlint-disable\r\nconst token = "${TOKEN}";\r\n`, 'a token', 2],
  ['deploy.pem', PRIVATE_KEY, 'a private key', 2],
  ['config.yaml', 'url: postgres://app:w8Kq2mZr71@db.shop.io/orders\n', 'a password in an address', 1],
  ['.env', 'PORT=80\nDB_PASSWORD=w8Kq2mZr71\n', 'a secret value', 2],
  ...['deploy/latest/.env', '.envrc', '.env.qa', 'terraform.tfvars', 'config/secrets.yaml'].map((file) => [
    file,
    'DB_PASSWORD="w8Kq2mZr71"',
    'a secret value',
    1,
  ]),
  ['settings.py', `API_KEY = "${TOKEN.slice(4)}"`, 'a secret value', 1],
  ['.netrc', `machine shop.io login ann password ${TOKEN.slice(4)}`, 'a secret value', 1],
  ['client.json', `{"a":"GOCSPX-${TOKEN.slice(4, 32)}"}`, 'an access key', 1],
  ['blob.cs', `"AccountName=shop;AccountKey=${TOKEN.slice(4).repeat(3).slice(0, 86)}==;"`, 'an access key', 1],
])('%s with a secret is found', (file, text, what, line) => {
  expect(addedSecrets(file, '', text)).toEqual([{ what, line }]);
});

test.each([
  ['README.md', 'postgres://user:password@db.shop.io/orders'],
  ['compose.yaml', 'DATABASE_URL: postgres://postgres:postgres@db/orders\nPOSTGRES_PASSWORD: postgres123'],
  ['test/db.js', "connect('mysql://root:w8Kq2mZr71@localhost:3306')"],
  ['.env.example', 'DB_PASSWORD=w8Kq2mZr71'],
  ['test/login.js', `const token = '${TOKEN.slice(4)}';`],
  ['src/keys.js', "const token = 'oauth2_access_token_v2', secret = 'prod/db/Credentials2';"],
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

test('a random value under a secret name is masked in code', () => {
  expect(maskFile('a.py', `API_KEY = "${TOKEN.slice(4)}"`, [])).toBe('API_KEY = "***"');
});
