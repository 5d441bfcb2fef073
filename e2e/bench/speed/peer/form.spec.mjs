// The flows of workload.go, with ids for locators: Playwright has none that are faster.
import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { runSteps } from "./steps.mjs";

const { elements, short, flows } = JSON.parse(readFileSync(new URL("orders.json", import.meta.url)));

function stepsFor(page, order) {
  const open = () => page.goto(`/form?elements=${elements}`);
  const fill = (id) => () => page.locator(`#${id}`).fill(order[id]);
  const place = () => page.locator("#place").click();
  const thanks = () => expect(page.locator("#status")).toHaveText(`Thank you, ${order.first}`);
  if (short) return [open, fill("first"), fill("email"), place, thanks];
  return [
    open, fill("first"), fill("last"), fill("email"), fill("company"),
    () => page.locator("#country").selectOption(order.country),
    () => page.locator("#express").check(),
    fill("notes"),
    () => page.locator("#terms").check(),
    place, thanks,
    () => expect(page.locator("#receipt")).toHaveText(`Receipt sent to ${order.email}`),
  ];
}

for (const [i, orders] of flows.entries()) {
  test(`Order ${i + 1}`, ({ page }) => runSteps(page, orders.flatMap((order) => stepsFor(page, order))));
}
