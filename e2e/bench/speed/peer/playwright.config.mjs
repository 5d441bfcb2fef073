import { defineConfig } from "@playwright/test";

const evidence = process.env.BENCH_EVIDENCE;

export default defineConfig({
  fullyParallel: true,
  reporter: "dot",
  timeout: 600_000,
  use: {
    baseURL: process.env.BENCH_URL,
    // A lean trace is like qamesh's: snapshots of the DOM, with no film strip or source files.
    trace: { none: "off", full: "on", lean: { mode: "on", screenshots: false, sources: false } }[evidence],
    video: evidence === "none" ? "off" : "on",
    launchOptions: { executablePath: process.env.BENCH_BROWSER },
  },
});
