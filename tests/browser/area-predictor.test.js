import assert from "node:assert/strict";
import test from "node:test";
import { AreaPredictor } from "../../page/web/draw/area-predictor.js";
import { Camera } from "../../page/web/draw/camera.js";

const PICTURE_MS = 20;

/** What is on screen and what is asked for in each of 150 pictures, with `move` called in the 10th to the 59th. */
function follow(scale, move) {
  const camera = new Camera("whole");
  camera.resize({ width: 1000, height: 600 });
  camera.setWorld({ width: 30_000, height: 18_000 });
  camera.zoom(scale / camera.scale);
  const predictor = new AreaPredictor(camera);
  return Array.from({ length: 150 }, (_, picture) => {
    if (picture >= 10 && picture < 60) move(camera);
    return { seen: camera.area, asked: predictor.area(picture * PICTURE_MS) };
  });
}

const covers = (asked, seen) =>
  asked[0] <= seen[0] && asked[1] <= seen[1] && asked[2] >= seen[2] && asked[3] >= seen[3];

for (const [name, scale, move] of [
  ["a drag", 1, (camera) => camera.pan(-20, 5)],
  ["a fling", 1, (camera) => camera.pan(60, 0)],
  ["zooming out", 1, (camera) => camera.zoom(0.94, { x: 200, y: 100 })],
  ["zooming in", 0.05, (camera) => camera.zoom(1.06)],
]) {
  test(`${name} asks ahead and seldom, and at rest for the screen alone`, () => {
    const pictures = follow(scale, move);
    // The first tenth of a second goes to learning the speed.
    for (let at = 15; at < 100; at++)
      assert.ok(covers(pictures[at].asked, pictures[at + 300 / PICTURE_MS].seen), `picture ${at}`);
    assert.ok(new Set(pictures.map(({ asked }) => asked.join())).size <= 8);
    for (const { asked, seen } of [pictures[0], pictures.at(-1)]) assert.deepEqual(asked, seen);
  });
}
