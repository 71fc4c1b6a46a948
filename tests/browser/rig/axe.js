// Checking a page with axe-core.

import assert from "node:assert/strict";
import axe from "axe-core";

export async function assertNoViolation(page, view) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const options = { iframes: false, resultTypes: ["violations"], rules: { "target-size": { enabled: true } } };
  const { violations } = await page.evaluate((options) => window.axe.run(options), options);
  const found = violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${view}: ${id}: ${node.html} ${node.failureSummary}`),
  );
  assert.deepEqual(found, []);
}
