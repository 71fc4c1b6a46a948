// Fields on the page: seen, painted, explained, and started from a word or a picture.

import assert from "node:assert/strict";
import test from "node:test";
import {
  dragInWorld,
  enter,
  onScreen,
  openTab,
  PHONE,
  PROJECTOR,
  pickTool,
  press,
  sees,
  sharedBrowser,
  tapWorld,
  unfold,
  wasTold,
} from "./rig/browser.js";
import { hosting } from "./rig/host.js";
import { closeUp, isMagenta } from "./rig/pixels.js";
import { until } from "./rig/programs.js";
import { startServer, straightFlight } from "./rig/server.js";

const device = sharedBrowser();

/** One boid that sniffs ahead, and a red field on the right half. */
const kitchen = () =>
  straightFlight(
    [{ x: 380, y: 400, vx: 1 }],
    { rules: [{ name: "sniff", when: "jam(60 * heading) > jam", add: { jam: 0.25 } }] },
    { fields: { jam: { cell: 20, start: "x > 400", range: [0, 1], color: "#ff0000" } } },
  );

const colorAt = async (page, point) => [...(await closeUp(page, await onScreen(page, point), 1)).data.subarray(0, 3)];
const isRed = ([red, green]) => red > green + 80;

const drop = (page, name, bytes) =>
  page.evaluate(
    ([name, bytes]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    },
    [name, [...bytes]],
  );

test("a student sees a field, and paints and rubs out once the host allows it", async (t) => {
  const { server, host } = await hosting(t, device, kitchen());
  const phone = await (await device(t, PHONE)).visit(server.url);
  await until("the field", async () => isRed(await colorAt(phone, { x: 500, y: 300 })));
  assert.ok(!isRed(await colorAt(phone, { x: 300, y: 300 })));
  assert.equal(await phone.getByRole("radio", { name: "Jam" }).count(), 0);

  await (await unfold(await openTab(host, "Teach"), "What students may do"))
    .getByRole("switch", { name: /Paint into fields/ })
    .check();
  await pickTool(phone, "Jam");
  await dragInWorld(phone, { x: 250, y: 250 }, { x: 350, y: 250 });
  const jamAt = async (x, y) =>
    (await server.room("GET", "fields/jam")).values[Math.floor(y / 20) * 40 + Math.floor(x / 20)];
  await until("a stroke", async () => (await jamAt(250, 250)) > 0 && (await jamAt(330, 250)) > 0);
  await until("it on the host’s page", async () => isRed(await colorAt(host, { x: 290, y: 250 })));
  await pickTool(phone, "Rub out");
  await tapWorld(phone, { x: 510, y: 310 });
  await until("a hole", async () => (await jamAt(510, 310)) === 0);
});

test("Ask why says what a boid senses, where, and what it leaves", async (t) => {
  const server = await startServer(t, kitchen());
  const phone = await (await device(t, PHONE)).visit(server.url);
  await pickTool(phone, "Ask why");
  await tapWorld(phone, { x: 380, y: 400 });
  await sees(phone, "What it senses and leaves");
  for (const words of [/60 away, .*right/, /where it is/, /Adds to jam/]) await sees(phone, words);
});

test("the host adds a field, types a word, and drops a picture or a wrong file", async (t) => {
  const { host, untilScenario, scenario } = await hosting(t, device, straightFlight([{ x: 100, y: 400 }]));
  const build = await unfold(await openTab(host, "Build"), "Fields: scent, light and pictures");
  await build.getByLabel("Field name").fill("sign");
  await press(build, "Add field");
  await unfold(build.getByRole("group", { name: "sign", exact: true }), "Start from a word or a picture");
  await enter(build.getByLabel("Type a word"), "<b>hi");
  await untilScenario("the word", ({ fields }) => fields.sign.pixels?.of === "<b>hi");

  await drop(host, "notes.txt", Buffer.from("dear diary"));
  await wasTold(host, /“notes.txt” is not a JPEG or PNG/);
  assert.equal((await scenario()).fields.sign.text, "<b>hi");
  await drop(host, "screen.jpg", await host.screenshot({ type: "jpeg", quality: 20 }));
  await untilScenario("the picture", ({ fields }) => fields.sign.picture === "screen.jpg" && !fields.sign.text);
});

test("a boid takes the color of a picture", async (t) => {
  const { server, host } = await hosting(t, device, straightFlight([{ x: 400, y: 400 }], { size: 60 }));
  const green = await host.evaluate(async () => {
    const pen = Object.assign(new OffscreenCanvas(4, 4).getContext("2d"), { fillStyle: "#00ff00" });
    pen.fillRect(0, 0, 4, 4);
    return [...new Uint8Array(await (await pen.canvas.convertToBlob()).arrayBuffer())];
  });
  await drop(host, "green.png", green);
  await wasTold(host, /It is now the field “picture”/);
  await server.room("PATCH", "scenario", {
    fields: { picture: { color: "none" } },
    species: { birds: { color: "picture" } },
  });
  await until("a green boid", async () => String(await colorAt(host, { x: 400, y: 400 })) === "0,255,0");
});

test("the wall takes a palette, a background and what to hide from its address", async (t) => {
  const server = await startServer(t, kitchen());
  const wall = await device(t, PROJECTOR);
  const plain = await wall.visit(`${server.url}?view=wall`);
  await until("the field", async () => isRed(await colorAt(plain, { x: 600, y: 200 })));
  const styled = await wall.visit(`${server.url}?view=wall&palette=%230000ff&background=%23ffffff&hide=fields`);
  const boid = () => onScreen(styled, { x: 380, y: 400 }).then((at) => closeUp(styled, at, 20));
  await until("a blue boid", async () => (await boid()).find((red, _, blue) => red < 60 && blue > 200).length > 0);
  assert.deepEqual([await colorAt(styled, { x: 600, y: 200 }), (await boid()).find(isMagenta)], [[255, 255, 255], []]);
  await wasTold(await wall.visit(`${server.url}?view=wall&palette=nope`), /palette/);
});
