import { cpSync, readdirSync, symlinkSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { shop } from '@/e2e/support/shop';
import { foldConsultation, listFoldChoices } from '@/lib/operations/consultations/fold';
import { askQuestion } from '@/lib/operations/consultations/new';
import { publishConsultation } from '@/lib/operations/consultations/publish';
import { resolveConsultation } from '@/lib/operations/consultations/reply';
import { writeSchemas } from '@/lib/operations/setup/json-schemas';
import { packagePath } from '@/lib/system/package';
import { adoptInstructions } from './adopt';
import { newPack } from './new';
import { addToPack } from './vendoring';

afterEach(() => vi.unstubAllEnvs());

test('a pack that comes with deck is not offered, and takes no write by its name, its folder or a link', async () => {
  const box = shop({ git: false, descriptor: { packs: ['deck:foundations'] }, files: { 'AGENTS.md': 'Be brief.' } });
  // A copy stands for the installation, so that a failure here harms no real one.
  cpSync(packagePath('packs'), box.path('../installed/packs'), { recursive: true });
  symlinkSync(packagePath('db'), box.path('../installed/db'));
  vi.stubEnv('DECK_PACKAGE_ROOT', box.path('../installed'));
  const folder = packagePath('packs', 'foundations');
  symlinkSync(folder, box.path('linked'));
  const listing = () => readdirSync(packagePath('packs'), { recursive: true });
  const before = listing();
  const { id } = await callIn(box, askQuestion, { question: 'Retry refunds?' });
  await callIn(box, resolveConsultation, { id, text: 'Never.' });

  expect((await callIn(box, listFoldChoices)).packs).toEqual(['all/default']);
  const rule = { id, as: 'rule', paths: ['**'], or_path: true };
  const writes = [
    [foldConsultation, { ...rule, into: 'foundations' }],
    [foldConsultation, { ...rule, into: 'foundations', dry_run: true }],
    [foldConsultation, { ...rule, into: './linked' }],
    [foldConsultation, { ...rule, into: packagePath('packs', 'core') }],
    [publishConsultation, { id, into: 'foundations' }],
    [adoptInstructions, { paths: ['AGENTS.md'], into: 'foundations', yes: true }],
    [addToPack, { source: 'foundations', all: true, into: packagePath('packs', 'core'), yes: true }],
    [newPack, { name: 'foundations', dir: 'linked', force: true }],
    [writeSchemas, { dir: folder }],
  ];
  for (const [operation, input] of writes)
    await expect(callIn(box, operation, input)).rejects.toThrow('comes with deck');
  expect(listing()).toEqual(before);
});
