import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { FrameError } from "../../page/web/stream/bits.js";
import { HUNGER_STEP } from "../../page/web/stream/chain.js";
import { checksum, Decoder, traitValue, variableValue } from "../../page/web/stream/decoder.js";

const golden = JSON.parse(readFileSync(new URL("../../protocol/tests/golden_frames.json", import.meta.url)));
const bytesOf = ({ hex }) => Buffer.from(hex, "hex");
const [keyframe, ...deltas] = golden.streams[0].frames.map(bytesOf);
const [living, owned, scented] = ["living", "owned", "scented"].map((wanted) =>
  golden.streams.find(({ name }) => name === wanted).frames.map(bytesOf),
);

/** The page has no use for a JSON frame's velocities. */
const withoutVelocities = (frame) => ({ ...frame, boids: frame.boids.map(({ vx: _x, vy: _y, ...boid }) => boid) });

/** The decoder's world in the shape of a JSON frame. */
function frameOf({ tick, legend, food, obstacles, walls, grass, fields, chains }) {
  const byId = (a, b) => a.id - b.id;
  const props = (all, key) => [...all].map(([id, { x, y, size }]) => ({ id, x, y, [key]: size })).sort(byId);
  const boids = [...chains.values()].flatMap((chain) => {
    const { name, feeds, rules, traits, variables } = legend.species[chain.species];
    return Array.from({ length: chain.count }, (_, i) => ({
      id: chain.id[i],
      species: name,
      x: (chain.x[i] + 0.5) / chain.scale,
      y: (chain.y[i] + 0.5) / chain.scale,
      heading: (chain.heading[i] * 360) / 256,
      hunger: feeds ? chain.hunger[i] * HUNGER_STEP : null,
      rule: rules[chain.rule[i] - 1] ?? null,
      ...(chain.owner?.[i] && { owner: chain.owner[i] }),
      ...(variables.length > 0 && {
        variables: Object.fromEntries(
          variables.map((it) => [it.name, Math.fround(variableValue(it, chain.variables[i]))]),
        ),
      }),
      ...(traits.length > 0 && {
        traits: Object.fromEntries(
          traits.map((it, nth) => [it.name, Math.fround(traitValue(it, chain.traits[nth][i]))]),
        ),
      }),
    }));
  });
  return {
    tick,
    run: legend?.run,
    food: props(food, "amount"),
    obstacles: props(obstacles, "radius"),
    boids: boids.sort(byId),
    ...(walls.size > 0 && {
      walls: [...walls].map(([id, wall]) => ({ id, points: wall.map(({ x, y }) => [x, y]) })).sort(byId),
    }),
    ...(grass && { grass: { ...grass, bare: [...grass.bare] } }),
    ...(fields.size > 0 && {
      fields: Object.fromEntries([...fields].map(([name, it]) => [name, { ...it, shades: [...it.shades] }])),
    }),
  };
}

function after(...frames) {
  const decoder = new Decoder();
  for (const frame of frames) decoder.read(frame);
  return decoder;
}

function withFreshChecksum(frame) {
  frame.writeUInt32LE(checksum(frame.subarray(0, -4)), frame.length - 4);
  return frame;
}

test("every golden stream decodes to its worlds", () => {
  assert.ok(golden.streams.length > 0);
  for (const { name, frames } of golden.streams) {
    const decoder = new Decoder();
    for (const [index, frame] of frames.entries()) {
      decoder.read(bytesOf(frame));
      assert.deepEqual(frameOf(decoder), withoutVelocities(frame.frame), `${name}, frame ${index}`);
    }
  }
});

test("every golden refusal is refused", () => {
  assert.ok(golden.refused.length > 0);
  for (const frame of golden.refused) assert.throws(() => after(bytesOf(frame)), FrameError, frame.name);
});

test("every cut and every flipped bit is an error", () => {
  for (const frame of [keyframe, deltas[0]]) {
    for (let bit = 0; bit < frame.length * 8; bit++) {
      const flipped = Buffer.from(frame);
      flipped[bit >> 3] ^= 1 << (bit & 7);
      assert.throws(() => after(keyframe, flipped), FrameError);
      assert.throws(() => after(keyframe, frame.subarray(0, bit >> 3)), FrameError);
    }
  }
});

test("after an error it holds nothing until a keyframe", () => {
  const decoder = after(keyframe);
  assert.throws(() => decoder.read(deltas[0].subarray(0, 20)), FrameError);
  assert.deepEqual(frameOf(decoder).boids, []);
  assert.throws(() => decoder.read(deltas[0]), FrameError);
  decoder.read(keyframe);
  assert.deepEqual(frameOf(decoder), withoutVelocities(golden.streams[0].frames[0].frame));
});

test("damage under a valid checksum is refused, or gives a world that is small and in bounds", () => {
  let seed = 1;
  const random = (end) => {
    seed = (seed * 48271) % 2147483647;
    return seed % end;
  };
  const outcomes = { refused: 0, read: 0 };
  for (let round = 0; round < 20_000 * (process.env.FLOCKD_EFFORT ?? 1); round++) {
    const which = random(3);
    const stream = [living, owned, scented, [keyframe, ...deltas]][round % 4];
    const frame = Buffer.from(stream[which]);
    for (let hits = random(3); hits >= 0; hits--) frame[random(frame.length - 4)] = random(256);
    const decoder = after(...stream.slice(0, which));
    const before = frameOf(decoder).boids.length;
    try {
      decoder.read(withFreshChecksum(frame.subarray(0, random(8) === 0 ? 4 + random(frame.length - 4) : undefined)));
    } catch (error) {
      assert.ok(error instanceof FrameError, error.stack);
      outcomes.refused++;
      continue;
    }
    outcomes.read++;
    const { boids } = frameOf(decoder);
    assert.ok(boids.length <= before + frame.length);
    for (const { x, y } of boids)
      assert.ok(x >= 0 && x < decoder.legend.width + 1 && y >= 0 && y < decoder.legend.height + 1);
  }
  assert.ok(outcomes.refused > 1000 && outcomes.read > 1000, JSON.stringify(outcomes));
});
