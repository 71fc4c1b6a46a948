// A small game, and what its players see.

import { onStage, sees } from "./browser.js";
import { until } from "./programs.js";

/** Players' birds start at rest in the middle. */
export const game = (play = {}, birds = {}, world = {}) => ({
  world: { width: 2000, height: 2000, ...world },
  species: {
    birds: { max_speed: 4, max_force: 1, color: "#cccccc", size: 20, start_area: [990, 990, 1010, 1010], ...birds },
  },
  play: { species: ["birds"], ...play },
});

export const ownedIn = async (server) => (await server.state()).boids.filter(({ owner }) => owner);
export const untilOwned = (server, what, holds) => until(what, async () => (await ownedIn(server)).find(holds));
export const untilFlying = (page) => sees(page, /where your boid should fly/);

/** From now on notes what is lettered on the stage. Gives a function that waits for some words to have been. */
export async function recordWords(page) {
  await onStage(page, ({ marks }) => {
    window.words = new Set();
    marks.add(({ pen }) => {
      pen.fillText = (text) => window.words.add(text);
    });
  });
  return (words) => page.waitForFunction((words) => window.words.has(words), words);
}
