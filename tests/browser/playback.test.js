import assert from "node:assert/strict";
import test from "node:test";
import { looksOf } from "../../page/web/draw/looks.js";
import { Playback } from "../../page/web/draw/playback.js";
import { Chain } from "../../page/web/stream/chain.js";

const SIDE = 800;
const legend = {
  run: 1,
  width: SIDE,
  height: SIDE,
  wrap: true,
  species: [{ name: "birds", feeds: false, rules: [], traits: [], variables: [] }],
};
const looks = looksOf(legend, { species: {} }, { theme: "dark", colorByRule: false, trails: true });

/** A world at `tick`, with one boid that flies right at 2 units a tick from x = 700. */
function worldAt(tick, run = 1) {
  const chain = new Chain({ species: 0, ruleCount: 0, thinning: 0, scale: 16, columns: 0, rows: 0, span: 3 });
  const columns = { id: 7, x: ((700 + 2 * tick) % SIDE) * 16, y: 0, motionX: 2 * 3 * 16, motionY: 0 };
  for (const [name, value] of Object.entries(columns)) chain[name] = Int32Array.of(value);
  chain.count = 1;
  return { tick, legend: { ...legend, run }, chains: new Map([["", chain]]) };
}

/** The boid's x in each picture of six seconds, with frames that arrive up to 20 ms late. */
function watch(hertz) {
  const playback = new Playback();
  const arrival = (frame) => 50 * frame + ((frame * 37) % 21);
  let frame = 0;
  return Array.from({ length: 6 * hertz }, (_, picture) => {
    const now = (1000 * picture) / hertz;
    for (; arrival(frame) <= now; frame++) playback.take(worldAt(3 * frame), looks, arrival(frame));
    playback.advance(now, 60);
    return playback.locate(7).x;
  });
}

const strides = (places) => places.slice(1).map((x, index) => (x - places[index] + SIDE) % SIDE);

for (const hertz of [30, 60, 144]) {
  test(`at ${hertz} Hz a boid glides at its true speed, across the edge too`, () => {
    const places = watch(hertz);
    assert.ok(places.every((x) => x >= 0 && x < SIDE));
    assert.ok(places.some((x) => x > 795) && places.some((x) => x < 5));
    for (const stride of strides(places)) assert.ok(stride * hertz < 150, `a leap of ${stride}`);
    for (const stride of strides(places.slice(2 * hertz)))
      assert.ok(Math.abs(stride * hertz - 120) < 6, `${stride * hertz} a second`);
  });
}

test("when frames stop, the picture stops at the last one", () => {
  const playback = new Playback();
  for (const tick of [0, 3, 6]) playback.take(worldAt(tick), looks, (tick * 1000) / 60);
  playback.advance(5000, 60);
  assert.equal(playback.shown, 6);
});

test("the boids of a new view show at once", () => {
  const playback = new Playback();
  for (const tick of [0, 3, 6]) playback.take(worldAt(tick), looks, (tick * 1000) / 60);
  const panned = worldAt(9);
  panned.chains.set("another tile", panned.chains.get(""));
  playback.take(panned, looks, 150);
  playback.advance(150, 60);
  assert.equal(playback.current.count, 2);
});

test("a new run or a skip shows at once, with no flight from where the boid was", () => {
  for (const [tick, run] of [
    [30, 2],
    [3000, 1],
  ]) {
    const playback = new Playback();
    for (const early of [300, 303, 306]) playback.take(worldAt(early), looks, 0);
    playback.advance(1000, 60);
    playback.take(worldAt(tick, run), looks, 1000);
    playback.advance(1016, 60);
    assert.ok(tick - playback.shown <= 3 && playback.shown <= tick, `tick ${playback.shown} for ${tick}`);
  }
});
