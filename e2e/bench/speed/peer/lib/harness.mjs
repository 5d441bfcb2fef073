// What a real application's reference script imports, on @playwright/test, for the flows in flows.json.
import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { runSteps } from "../steps.mjs";

let current;

const visible = (locator) => locator.filter({ visible: true });
export const until = (holds) => expect.poll(holds, { intervals: [20] }).toBeTruthy();
export const see = (locator) => expect(visible(locator).first()).toBeVisible();
export const count = (locator, n) => expect(visible(locator)).toHaveCount(n);
export const gone = (locator) => count(locator, 0);
export const text = (locator, ...texts) => expect(visible(locator)).toHaveText(texts, { useInnerText: true });
export const url = (address) => expect(current).toHaveURL(address);
export const title = (words) => expect(current).toHaveTitle(words);
export const miss = () => Promise.reject(new Error("only flows that pass are measured"));

export function confirming(action) {
  current.once("dialog", (dialog) => dialog.accept());
  return action();
}

export function run(_app, define) {
  for (const { name, viewport } of JSON.parse(readFileSync(new URL("../flows.json", import.meta.url)))) {
    test.describe(() => {
      if (viewport) test.use({ viewport });
      test(name, ({ page }) => runSteps(page, define((current = page), String(Date.now()), false)[name]));
    });
  }
}
