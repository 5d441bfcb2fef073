// Starts Playwright's driver, whose folder the package.json beside this names.
// playwright-go first asks for the version, which the driver gives only once all of it has loaded.

const { driver } = require("./package.json");

if (process.argv[2] === "--version") {
  console.log(`Version ${require(`${driver}/package.json`).version}`);
} else {
  require(`${driver}/cli.js`);
  // The driver makes an error ahead for each call. Only its proxy agent reads a stack, to find node:https near the top.
  Error.stackTraceLimit = 5;
  // By default V8 lets closed sessions pile up to several times the live heap.
  require("node:v8").setFlagsFromString("--heap-growing-percent=20");
}
