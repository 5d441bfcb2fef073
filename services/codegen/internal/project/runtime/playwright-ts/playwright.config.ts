import { defineConfig } from '@playwright/test';
import { settings } from './support/values';

export default defineConfig({
  testDir: 'tests',
  // The tests may share accounts and data.
  workers: 1,
  reporter: 'list',
  // Each step has a limit of its own.
  timeout: 0,
  expect: { timeout: settings.timeoutMs },
  use: {
    actionTimeout: settings.timeoutMs,
    navigationTimeout: 3 * settings.timeoutMs,
    screenshot: 'only-on-failure',
    launchOptions: { executablePath: process.env.CHROMIUM_PATH || undefined },
  },
});
