// What the browser remembers between visits. Where storage is blocked, it lasts as long as the page.

/** @type {Map<string, string | null>} */
const fallback = new Map();

/** Two servers may share one origin under different sub-paths. */
export const SCOPE = `flockd ${location.pathname.replace(/[^/]*$/, "")}`;
const prefix = `${SCOPE} `;

/** @param {string} name */
export function recall(name) {
  try {
    return localStorage.getItem(prefix + name) ?? fallback.get(name) ?? null;
  } catch {
    return fallback.get(name) ?? null;
  }
}

/**
 * @param {string} name
 * @param {string | null} value null forgets it
 * @returns {boolean} whether it will outlast the page
 */
export function remember(name, value) {
  fallback.set(name, value);
  try {
    if (value === null) localStorage.removeItem(prefix + name);
    else localStorage.setItem(prefix + name, value);
    return true;
  } catch {
    return false;
  }
}
