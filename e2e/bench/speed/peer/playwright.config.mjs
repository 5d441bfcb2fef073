import { defineConfig } from "@playwright/test";

const record = process.env.BENCH_EVIDENCE === "full" ? "on" : "off";

export default defineConfig({
  fullyParallel: true,
  reporter: "dot",
  timeout: 600_000,
  use: {
    baseURL: process.env.BENCH_URL,
    trace: record,
    video: record,
    launchOptions: { executablePath: process.env.BENCH_BROWSER },
  },
});
