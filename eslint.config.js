import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".tools/", "**/.qamesh/"] },
  js.configs.recommended,
  { files: ["{services,examples,libs}/**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { files: ["services/{codegen,gateway}/**/*.js"], languageOptions: { sourceType: "module" } },
  { files: ["e2e/**/*.mjs", "services/**/*.cjs"], languageOptions: { globals: globals.node } },
  {
    // These files share one scope, which tsc sees and ESLint does not.
    files: ["services/browserhost/script/*.js"],
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
];
