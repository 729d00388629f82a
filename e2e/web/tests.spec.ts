import { rmSync } from 'node:fs';
import { expect, section, signIn, test, withAndWithoutScripts } from '@/e2e/support/browser';
import { testedShop, testList } from '@/e2e/support/tested-shop';

withAndWithoutScripts(() => {
  test('a flaky test leads to its failure, and all tests of a check are filtered and paged', async ({
    page,
    box,
    serve,
  }) => {
    const others = Array.from({ length: 60 }, (_, n) => `adds item ${n}`);
    testedShop(box, ...others);
    box.commit('web', 'T-1 Wait', testList(...others, 'flaky waits for <i>stock</i>', 'skip rounds'));
    await box.deck('gate run --task T-1 --base');
    box.write({ '../bad-day': '' });
    await box.deck('gate run --task T-1');
    rmSync(box.path('../bad-day'));
    await box.deck('gate run --task T-1');
    expect((await box.deck('gate flaky')).stdout).toMatch(
      /^waits for <i>stock<\/i> {2}unit@web.*\n {2}1 time; last failed in/,
    );
    expect((await box.deck('gate tests unit@web --task T-1')).stdout).toMatch(/FLAKY waits.*There are 12 more/s);

    await signIn(page, await serve(), '/runs');
    await page.getByRole('link', { name: 'Flaky tests' }).click();
    const flaky = page.getByRole('listitem').filter({ hasText: 'waits for <i>stock</i>' });
    await flaky.getByRole('link', { name: 'Failing run' }).click();
    const tests = section(page, 'Tests of unit in web');
    await expect(tests.getByRole('listitem')).toHaveText([/Failed.*tests.txt:61expected 119, got <b>100<\/b>/]);

    await page.goBack();
    await flaky.getByRole('link', { name: 'Passing run' }).click();
    await expect(tests).toContainText('61 passed1 skippedOn the base: 60 passed');
    await tests.getByRole('link', { name: /^Passed/ }).click();
    await tests.getByRole('link', { name: 'Next' }).click();
    await expect(tests).toContainText('51–61 of 61');
    await tests.getByRole('searchbox').fill('ITEM 42');
    await page.keyboard.press('Enter');
    await expect(tests.getByRole('listitem')).toHaveText([/adds item 42/]);
  });
});
