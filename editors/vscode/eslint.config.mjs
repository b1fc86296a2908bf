import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  { ignores: ["dist/", "eslint.config.mjs"] },
  js.configs.recommended,
  ...typescript.configs.recommendedTypeChecked,
  { languageOptions: { parserOptions: { projectService: true } }, rules: { eqeqeq: "error" } },
  // The runner of node:test awaits its own tests.
  { files: ["test/**"], rules: { "@typescript-eslint/no-floating-promises": "off" } },
];
