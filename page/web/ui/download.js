// Saving what the page holds as a file.

import { h } from "./dom.js";

/** @type {(blob: Blob, name: string) => void} */
export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  // Safari reads it only once the person has agreed to the download.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
