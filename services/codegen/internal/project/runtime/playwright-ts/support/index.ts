import { test as base, type Browser, type Page } from '@playwright/test';
import { App } from './app';

export { expect, type Page } from '@playwright/test';
export type { App };
export * from './values';

export const test = base.extend<{ app: App }, { selectorEngine: void }>({
  selectorEngine: [
    async ({ playwright }, use) => {
      await playwright.selectors.register('qa', '({ queryAll: (root, selector) => window.__qa?.find(selector, root) ?? [] })');
      await use();
    },
    { scope: 'worker', auto: true },
  ],
  app: async ({ page }, use) => use(await App.on(page)),
});

/** Runs the steps that come before or after all of a file's tests, in a browser context of their own. */
export async function alone(browser: Browser, steps: (page: Page, app: App) => Promise<void>): Promise<void> {
  const page = await browser.newPage();
  try {
    await steps(page, await App.on(page));
  } finally {
    await page.close();
  }
}
