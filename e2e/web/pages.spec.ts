import AxeBuilder from '@axe-core/playwright';
import pMap from 'p-map';
import { PAGES } from '@/components/shell/pages';
import { expect, expectHydrated, signIn, test, watchForFaults } from '@/e2e/support/browser';

/** `/runs/7` and `/runs/8` are one kind of page. */
const kindOf = ({ pathname }) => pathname.replace(/^(\/[^/]+)\/.*/, '$1/*');
/** Links that differ only in the values of their query are tried once. */
const shapeOf = ({ pathname, searchParams }) => [pathname, ...new Set(searchParams.keys())].join(' ');

async function barriersOn(page) {
  const found = [];
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await page.evaluate(() => document.getAnimations().map((animation) => animation.cancel()));
    const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ['violations'] });
    // A theme changes nothing but colours.
    const { violations } = await (colorScheme === 'dark'
      ? axe.withRules(['color-contrast', 'link-in-text-block'])
      : axe
    ).analyze();
    for (const { id, impact, nodes } of violations) {
      if (['serious', 'critical'].includes(impact))
        found.push(`${colorScheme} ${id} ×${nodes.length}: ${nodes[0].html}`);
    }
  }
  return found;
}

test('on the demo, every kind of page hydrates under the policy, passes axe in both themes, and no link is dead', {
  tag: '@slow',
}, async ({ page, demo }) => {
  test.slow();
  const { url: origin } = demo.server;
  await signIn(page, demo.server);
  const toOpen = new Map(PAGES.map(({ href }) => [href, new URL(href, origin)]));
  const links = new Map();
  const faults = [];
  await watchForFaults(page, faults);

  // The map grows as new kinds of page are linked to.
  for (const [kind, { href }] of toOpen) {
    expect((await page.goto(href)).status(), href).toBe(200);
    await expectHydrated(page);
    faults.push(...(await barriersOn(page)).map((barrier) => `${kind}: ${barrier}`));
    const targets = await page.locator('a[href]').evaluateAll((all) => all.map((a) => a.getAttribute('href')));
    for (const url of targets.map((target) => new URL(target, href)).filter((each) => each.origin === origin)) {
      links.set(shapeOf(url), { url, from: kind });
      if (!url.pathname.startsWith('/api/') && !toOpen.has(kindOf(url))) toOpen.set(kindOf(url), url);
    }
  }
  expect([...toOpen.keys()]).toEqual(
    expect.arrayContaining(['/bundles/*', '/runs/*', '/metrics/*', '/toggles/*', '/repos/*', '/packs/*']),
  );

  // A page for an unknown id keeps its frame and answers 200, so its error counts too.
  const isDead = async (href) => {
    const response = await page.request.get(href);
    return !response.ok() || (await response.text()).includes('data-error=');
  };
  expect([await isDead(`${origin}/nowhere`), await isDead(`${origin}/toggles/nothing`)]).toEqual([true, true]);
  const tryLink = async ({ url, from }) => (await isDead(url.href)) && faults.push(`${from}: dead link to ${url}`);
  await pMap(links.values(), tryLink, { concurrency: 2 });
  expect(faults).toEqual([]);
});
