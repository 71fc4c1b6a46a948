// The server's table of metrics, from which the charts and the lab take their names, labels and units.

import { request } from "./api.js";

/** @import { Metric } from "./types.js" */

/**
 * By name, in the order of a table's columns. It is filled before a view is shown.
 * @type {Map<string, Metric>}
 */
export const METRICS = new Map();

export async function loadMetrics() {
  for (const metric of await request("GET", "metrics")) METRICS.set(metric.name, metric);
}
