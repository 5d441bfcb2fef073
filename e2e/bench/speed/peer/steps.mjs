import { test } from "@playwright/test";

/** Runs steps in order, with a full-page screenshot after each if evidence is on. */
export async function runSteps(page, steps) {
  for (const [i, step] of steps.entries()) {
    await step();
    if (process.env.BENCH_EVIDENCE !== "none") await page.screenshot({ fullPage: true, caret: "initial", path: test.info().outputPath(`step-${i + 1}.png`) });
  }
}
