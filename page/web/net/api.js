// The REST API. Every address is relative to the page, so that it works under a proxy's sub-path.

import { backend } from "./backend.js";

/** @import { Problem } from "./types.js" */

/** The server said no, or could not be reached. */
export class Refusal extends Error {
  /** @param {Pick<Problem, "code"> & Partial<Problem>} problem */
  constructor(problem) {
    super(problem.detail);
    this.code = problem.code;
    this.reason = problem.reason;
    this.retryAfter = problem.retry_after ?? 0;
    this.faults = problem.errors ?? [];
  }

  static offline() {
    return new Refusal({ code: "offline" });
  }

  static gone() {
    return new Refusal({ code: "gone" });
  }
}

/**
 * For `catch` blocks: lets a bug through, so that only refusals are handled.
 * @param {unknown} error
 */
export function asRefusal(error) {
  if (error instanceof Refusal) return error;
  throw error;
}

/** @param {string} path */
export const apiUrl = (path) => new URL(`api/v1/${path}`, document.baseURI);

/** @param {string} name */
export const roomPath = (name) => `rooms/${encodeURIComponent(name)}`;

/**
 * @typedef {object} RequestOptions
 * @property {string | null} [secret] the host's key or a participant's token
 * @property {unknown} [body] sent as JSON, or as it is if it is a file or a form
 * @property {number} [patience] milliseconds to wait for a server
 * @property {string} [base] what the path is under, if not the API
 */

/**
 * @param {string} method
 * @param {string} path under `/api/v1/`
 * @param {RequestOptions} options
 * @returns {Promise<{ headers: Headers, bytes: ArrayBuffer }>}
 */
export async function exchange(method, path, { secret, body, patience = 60_000, base = "api/v1/" }) {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), patience);
  let response;
  let bytes;
  try {
    response = await backend.fetch(base + path, {
      method,
      cache: "no-store",
      signal: abort.signal,
      headers: secret ? { Authorization: `Bearer ${secret}` } : {},
      body: body instanceof Blob || body instanceof FormData ? body : JSON.stringify(body),
    });
    bytes = await response.arrayBuffer();
  } catch {
    throw Refusal.offline();
  } finally {
    clearTimeout(timer);
  }
  if (response.ok) return { headers: response.headers, bytes };
  // Any other kind of error page comes from a proxy whose server is away.
  const isProblem = response.headers.get("Content-Type")?.includes("problem+json");
  throw isProblem ? new Refusal(parseJson(bytes)) : Refusal.offline();
}

/** @param {ArrayBuffer | Uint8Array} bytes */
export const parseJson = (bytes) => JSON.parse(new TextDecoder().decode(bytes));

/**
 * @param {string} method
 * @param {string} path under `/api/v1/`
 * @param {RequestOptions} [options]
 * @returns {Promise<any>} the reply's JSON
 */
export async function request(method, path, options = {}) {
  const { bytes } = await exchange(method, path, options);
  return bytes.byteLength > 0 ? parseJson(bytes) : null;
}

/**
 * The address of a view of this page.
 * @param {Record<string, string>} query
 */
export const pageUrl = (query) => `?${new URLSearchParams(query)}`;
