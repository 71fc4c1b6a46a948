// Saving a file.

import { exchange } from "../net/api.js";
import { attempt } from "./toast.js";

/** @type {(blob: Blob, name: string) => void} */
export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  // Safari reads it only once the person has agreed to the download.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Saves a file of the API, by default under the name that the server gives it. A link could not carry the host's key.
 * @param {string} path
 * @param {string | null | undefined} secret
 * @param {string} [name]
 */
export async function download(path, secret, name) {
  const reply = await attempt(exchange("GET", path, { secret }));
  if (!reply) return;
  const given = /filename\*=UTF-8''(.*)/.exec(reply.headers.get("Content-Disposition") ?? "")?.[1] ?? "";
  saveFile(
    new Blob([reply.bytes], { type: reply.headers.get("Content-Type") ?? "" }),
    name ?? decodeURIComponent(given),
  );
}
