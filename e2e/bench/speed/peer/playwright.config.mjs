import { defineConfig } from "@playwright/test";

const record = process.env.BENCH_EVIDENCE === "full" ? "on" : "off";

export default defineConfig({
  fullyParallel: true,
  reporter: "dot",
  timeout: 600_000,
  use: {
    baseURL: process.env.BENCH_URL,
    // As with qamesh, the trace has snapshots of the DOM, and no film strip or source files.
    trace: { mode: record, screenshots: false, sources: false },
    video: record,
    launchOptions: { executablePath: process.env.BENCH_BROWSER },
  },
});
