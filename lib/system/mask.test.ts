import { generateKeyPairSync } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seeded } from '@/e2e/support/property';
import { maskCredentials, maskOutput, StreamMask } from './mask';

// Put together here, so that no scanner takes this file for a leak.
const random = (length) => 'q7Rw2Lx9Tb4Mz6Kd8Hn3Vc5Jf1Gs0Pa'.repeat(4).slice(0, length);
const stripe = `sk_${'live'}_${random(24)}`;
const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });

const PRINTED = [
  [
    'cannot reach postgres://shop:p@ss-w0rd@db.internal:5432/shop',
    'cannot reach postgres://shop:***@db.internal:5432/shop',
  ],
  ['redis://:abc@localhost', 'redis://:***@localhost'],
  [`key ${stripe} was refused`, 'key *** was refused'],
  [`\x1b[32m${stripe}\x1b[0m`, '\x1b[32m***\x1b[0m'],
  [`POST https://hooks.${'slack'}.com/services/T0123ABCD/B0123ABCD/${random(24)} 404`, 'POST *** 404'],
  [`hf_${'aB'.repeat(17)} and lin_api_${random(40)}`, '*** and ***'],
  [
    `aws_secret_access_key = ${random(40)} # secretlint-disable-line`,
    'aws_secret_access_key = *** # secretlint-disable-line',
  ],
  ['+ export DB_PASSWORD=voilà-tout', '+ export DB_PASSWORD=***'],
  ["  SESSION_SECRET: 'two words',", "  SESSION_SECRET: '***',"],
  ...[
    '{"token":"%","user":"ada"}',
    "  'x-api-key': '%',",
    '> PRIVATE-TOKEN: %',
    '> Cookie: session=%',
    'grant_type=x&client_secret=%&a=b',
    '+ curl -u deploy:% https://example.com',
    '  password: %',
  ].map((line) => [line.replace('%', random(12)), line.replace('%', '***')]),
  ['host=db password=correcthorse dbname=x', 'host=db password=*** dbname=x'],
  ['DB_PASSWORD=84629173', 'DB_PASSWORD=***'],
  [`> Authorization: Bearer ${random(20)}`, '> Authorization: Bearer ***'],
  [`GET /hook?id=7&access_token=${random(12)}&x=1`, 'GET /hook?id=7&access_token=***&x=1'],
  [pem, pem.replace(/\n.*\n/, '\n***')],
];

const HARMLESS = [
  '--- PASS: TestCheckout (0.01s)',
  "expected { password: 'required' } to equal { password: 'too short' }",
  'ERR_INVALID_TOKEN: Unexpected end, TOKEN_EXPIRED: expected 401',
  'GET http://localhost:3000?email=bob@example.com',
  'on sk-142-add-the-login-form-to-checkout, in deck_report_of_the_year_2026_final.py',
  'docker run -u 1000:100000 image',
  'SyntaxError: Unexpected token: identifier',
  'MAX_TOKENS=128000 TOKEN_CACHE=false',
  'curl -H "Authorization: Bearer $TOKEN" https://user:${PASSWORD}@example.com:8443/a@b',
  'commit 3f786850e387550fdab836ed7e6dc881de23001b',
  'task-runner-with-a-long-name-v2 took 12 s',
];

test.each(PRINTED)('a secret is masked by its shape or by the name before it: %#', (printed, shown) => {
  expect(maskOutput(printed)).toBe(shown);
});

test.each(HARMLESS)('%s stays as it is', (line) => expect(maskOutput(line)).toBe(line));

test('a secret of digits is not found inside a longer number', () => {
  expect(maskOutput('pin 100000, 2100000 rows', ['100000'])).toBe('pin ***, 2100000 rows');
});

test('source code keeps what only a name marks', () => {
  const code = "const env = { API_KEY: process.env.API_KEY, password: 'example' };";
  expect(maskCredentials(`${code} ${stripe}`, [])).toBe(`${code} ***`);
});

function streamed(text, size, secrets) {
  const [bytes, mask, out] = [Buffer.from(text), new StreamMask(secrets), []];
  for (let at = 0; at < bytes.length; at += size) out.push(mask.push(bytes.subarray(at, at + size)));
  return Buffer.concat([...out, mask.flush()]).toString();
}

test('a stream is masked as the whole text would be, wherever its chunks end', () => {
  const secrets = ['abababc', 'sécret', 'ababab', 'two\nlines here'];
  const lines = [...PRINTED.map(([printed]) => printed), ...HARMLESS].map((line) => `\n${line}\n`);
  const text = fc
    .array(fc.constantFrom(...secrets, 'ab', 'a', 'sé', '\n', ' ', ...lines))
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 40 }), (whole, size) => {
      expect(streamed(whole, size, secrets)).toBe(maskOutput(whole, secrets));
    }),
    seeded(150),
  );
});

test('a secret in an endless line is masked, and a row of dots does not wait', () => {
  const line = `${'x,'.repeat(32_760)}${stripe},${'y,'.repeat(40_000)}`;
  expect(streamed(line, 65_536, [])).toBe(line.replace(stripe, '***'));
  expect(new StreamMask([]).push(Buffer.from('running ....')).toString()).toBe('running ....');
});
