// Fits the page that `rlisp solve` wrote into a webview, under what solve had to say.

import { randomUUID } from "node:crypto";
import type { Outcome, Search } from "./solve";

const EMPTY_PAGE = "<!DOCTYPE html><html lang='en'><head></head><body></body></html>";

const STYLE = `
  body { padding: 0; color-scheme: light }
  body.vscode-dark, body.vscode-high-contrast:not(.vscode-high-contrast-light) { color-scheme: dark }
  .report { margin: 10px 14px; padding: 2px 10px; border-left: 3px solid var(--vscode-editorInfo-foreground) }
  .finding { border-color: var(--vscode-editorWarning-foreground) }
  .failure { border-color: var(--vscode-editorError-foreground) }
  .report pre { margin: 6px 0 0; overflow: auto; font-family: var(--vscode-editor-font-family) }
  details.report pre { max-height: 30vh }`;

function escape(text: string): string {
  return text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Each finding once, after the searches that it is about. */
function findings(searches: Search[]): string[] {
  const algorithms = new Map<string, string[]>();
  for (const { algorithm, findings = [] } of searches) {
    for (const { message } of findings) algorithms.set(message, [...(algorithms.get(message) ?? []), algorithm]);
  }
  return [...algorithms].map(
    ([message, names]) => `<p class="report finding"><b>${escape(names.join(", "))}:</b> ${escape(message)}</p>`,
  );
}

function report({ page, searches, messages }: Outcome): string {
  const parts = findings(searches);
  const bundled = [...new Set(searches.flatMap((search) => search.bundled ?? []))].join(", ");
  if (bundled) parts.push(`<p class="report">From the bundled library, not your files: ${escape(bundled)}.</p>`);
  const text = `<pre>${escape(messages)}</pre>`;
  if (!page) parts.push(`<div class="report failure" role="alert"><b>There is no replay.</b>${text}</div>`);
  else if (messages) parts.push(`<details class="report" open><summary>Output</summary>${text}</details>`);
  return parts.join("\n");
}

/** Only the page's own script may run, and nothing may be fetched. */
export function webviewPage(outcome: Outcome): string {
  const nonce = randomUUID();
  // The viewer makes its style sheet and its style attributes as it runs.
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'nonce-${nonce}'`;
  // No tag can come from the replay's data, in which `<` is escaped.
  return (outcome.page || EMPTY_PAGE)
    .replace("<script>", `<script nonce="${nonce}">`)
    .replace("<head>", `<head><meta http-equiv="Content-Security-Policy" content="${policy}">`)
    .replace("</head>", `<style>${STYLE}</style></head>`)
    .replace("<body>", () => `<body>${report(outcome)}`);
}
