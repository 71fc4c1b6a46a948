// The small library that draws the page from state.

import assert from "node:assert/strict";
import test from "node:test";
import { LAPTOP, sharedBrowser } from "./rig/browser.js";
import { startServer } from "./rig/server.js";

const device = sharedBrowser();

test("a redraw keeps elements, focus and typing, and ends what has left the page", async (t) => {
  const server = await startServer(t, "worksheet");
  const page = await (await device(t, LAPTOP)).visit(`${server.url}?view=rooms`);
  const seen = await page.evaluate(async () => {
    const { afterDrawing, component, h, mount, redraw } = await import("./ui/view.js");
    const ended = [];
    const item = component((life, { key }) => {
      life.onEnd(() => ended.push(key));
      return () => h("li", {}, h("input", { value: key, onchange: async () => false }), "<b>");
    });
    let keys = ["a", "b", "c"];
    const box = document.body.appendChild(document.createElement("div"));
    const unmount = mount(box, () =>
      h(
        "ul",
        {},
        keys.map((key) => item({ key })),
      ),
    );
    const values = () => [...box.querySelectorAll("input")].map(({ value }) => value).join();
    const last = box.querySelectorAll("input")[2];
    last.focus();
    last.value = "typed";

    keys = ["c", "d", "a"];
    redraw();
    await new Promise(afterDrawing);
    const moved = {
      values: values(),
      keepsFocus: document.activeElement === last,
      ended: [...ended],
      text: box.textContent,
    };
    last.dispatchEvent(new Event("change"));
    await new Promise(requestAnimationFrame);
    const refused = values();
    unmount();
    return { moved, refused, ended: ended.sort().join(), left: box.childNodes.length };
  });
  assert.deepEqual(seen, {
    moved: { values: "typed,d,a", keepsFocus: true, ended: ["b"], text: "<b><b><b>" },
    refused: "c,d,a",
    ended: "a,b,c,d",
    left: 0,
  });
});
