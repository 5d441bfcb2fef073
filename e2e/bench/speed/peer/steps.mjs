import { test } from "@playwright/test";

const evidence = process.env.BENCH_EVIDENCE;
// By default Playwright hides the caret, by restyling each field. qamesh does not.
const caret = evidence === "lean" ? "initial" : undefined;

/** Runs steps in order, with a full-page screenshot after each if evidence is on. */
export async function runSteps(page, steps) {
  for (const [i, step] of steps.entries()) {
    await step();
    if (evidence !== "none") await page.screenshot({ fullPage: true, caret, path: test.info().outputPath(`step-${i + 1}.png`) });
  }
}
