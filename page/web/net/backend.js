// What answers this page: a server, unless standalone/main.js has put a worker in its place.

export const backend = {
  /** Whether flockd runs in this browser, for one person. */
  isLocal: false,
  /** Whether the page is one saved file, which has no pictures of the built-in scenarios and no manual. */
  isFile: false,
  /** What tells its rooms from those of the same name elsewhere in this browser. */
  workspace: "",
  /** Whether this browser keeps what is done here. A server says that in its own answers. */
  isSaving: true,
  /** What the link that opened the page asks, by the name of its scenario. @type {Map<string, string>} */
  questions: new Map(),
  /** @type {(path: string, options?: RequestInit) => Promise<Response>} */
  fetch: (path, options) => fetch(path, options),
};

/** Whether the page is inside another, such as a course page. */
export const IS_FRAMED = window !== parent;

/**
 * What the server or the site has written into the page's head.
 * @param {string} name
 */
export const meta = (name) => document.querySelector(`meta[name=flockd-${name}]`)?.getAttribute("content") ?? "";
