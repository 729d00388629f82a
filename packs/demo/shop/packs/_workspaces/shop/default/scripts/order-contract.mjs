import { pathToFileURL } from 'node:url';

const { ORDER } = await import(pathToFileURL('../schema/index.mjs'));
const { ORDER_FIELDS } = await import(pathToFileURL('index.mjs'));

for (const name of ORDER_FIELDS) {
  console.log(name in ORDER ? `ok       ${name}` : `missing  ${name}: the schema has no such field`);
  if (!(name in ORDER)) process.exitCode = 1;
}
