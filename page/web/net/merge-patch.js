// JSON merge patches, RFC 7396.

/** @param {unknown} value */
export const isTable = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/**
 * Leaves `target` unchanged, and what the patch leaves alone keeps its identity.
 * @type {(target: any, patch: any) => any}
 */
export function mergePatch(target, patch) {
  if (!isTable(patch)) return patch;
  // A map, since a species may be called `__proto__`.
  const merged = new Map(isTable(target) ? Object.entries(target) : []);
  for (const [key, change] of Object.entries(patch)) {
    if (change === null) merged.delete(key);
    else merged.set(key, mergePatch(merged.get(key), change));
  }
  return Object.fromEntries(merged);
}
