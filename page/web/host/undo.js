// Undo for the host's own changes, one at a time. Each is taken back by a change that does the opposite, so the world
// runs on, and what students did meanwhile stays.

import { Emitter } from "../net/emitter.js";
import { isTable } from "../net/merge-patch.js";
import { stepsOf, valueAt } from "../room/scenario.js";
import { pointsOf } from "../room/walls.js";
import { press } from "../ui/presses.js";
import { attempt, toast } from "../ui/toast.js";
import { pathInWords } from "../ui/words.js";

/** @import { Stage } from "../draw/stage.js" */
/** @import { Applied, Command, Run, Scenario } from "../net/types.js" */

/**
 * @typedef {object} Step
 * @property {string} what the change, to follow "Undid"
 * @property {() => Promise<unknown>} undo
 * @property {number} run the one that it can be undone in
 * @property {string} [drag] the same for all changes of one drag
 *
 * @typedef {{ what: string, opposite: (applied: Applied) => Command }} Reversal
 */

const MOST_STEPS = 50;

/**
 * The merge patch that takes `patch` back.
 * @type {(patch: any, before: any) => any}
 */
function oppositePatch(patch, before) {
  if (!isTable(patch) || !isTable(before)) return before ?? null;
  const old = new Map(Object.entries(before));
  return Object.fromEntries(Object.entries(patch).map(([key, change]) => [key, oppositePatch(change, old.get(key))]));
}

/**
 * What a command acts on, as in `food 3`.
 * @param {Command} command
 */
const subjectOf = ({ type, id, path }) => `${type.replace(/^[a-z]+_/, "")} ${id ?? path}`;

/** @extends {Emitter<"change">} */
export class Undo extends Emitter {
  /** @type {Step[]} */
  #steps = [];
  /** What was removed comes back under a new id, which earlier steps must then use. @type {Map<string, number>} */
  #newIds = new Map();
  /** Settles once all that was sent or undone so far has been answered. @type {Promise<unknown>} */
  #settled = Promise.resolve();

  /** @param {Stage} stage */
  constructor(stage) {
    super();
    this.stage = stage;
    this.room = stage.room;
    this.room.watchCommands = (command, scenario, reply) => this.#watch(command, scenario, reply);
    this.room.on("status", () => this.emit("change"));
  }

  /** The change that `undo` would take back. @returns {Step | undefined} */
  get last() {
    const step = this.#steps[this.#steps.length - 1];
    return step && step.run >= this.room.status.run ? step : undefined;
  }

  async undo() {
    await this.room.edited;
    this.#settled = this.#settled.then(async () => {
      const step = this.last;
      if (!step) return toast("There is nothing of yours to undo.");
      this.#steps.pop();
      if (await attempt(step.undo())) toast(`Undid ${step.what}.`);
      // Only a lost connection makes it worth another try.
      else if (this.room.link !== "live") this.#steps.push(step);
      this.emit("change");
    });
  }

  /**
   * Makes a change that starts a new run. Undoing it goes back to the end of the run that it left.
   * @template {Applied} Reply
   * @param {string} what
   * @param {() => Promise<Reply>} change
   */
  async startRun(what, change) {
    const { room } = this;
    const left = room.status.run;
    const reply = await change();
    const undo = async () => {
      /** @type {Run[]} */
      const runs = await room.request("GET", "runs");
      return room.request("POST", "rewind", { run: left, tick: runs.find(({ run }) => run === left)?.last_tick ?? 0 });
    };
    this.#add({ what, undo, run: reply.run });
    return reply;
  }

  /** @type {(command: Command, scenario: Scenario, reply: Promise<Applied>) => void} */
  #watch(command, scenario, reply) {
    const reversal = this.#reversalOf(command, scenario);
    if (!reversal) return;
    const subject = subjectOf(command);
    const drag = /^(set|move_)/.test(command.type) ? `${press.number} ${subject}` : undefined;
    const note = (/** @type {Applied} */ applied) => {
      const undo = async () => {
        const reply = await this.room.send(this.#withPresentId(reversal.opposite(applied)));
        if (reply.ids?.length) this.#newIds.set(subject, reply.ids[0]);
        return reply;
      };
      this.#add({ what: reversal.what, undo, run: applied.run, drag });
    };
    // Whoever sent the command deals with its refusal.
    this.#settled = this.#settled.then(() => reply).then(note, () => {});
  }

  /** @param {Step} step */
  #add(step) {
    const previous = this.#steps[this.#steps.length - 1];
    if (previous?.run !== step.run) {
      this.#steps = [];
      this.#newIds.clear();
    } else if (step.drag && step.drag === previous.drag) return;
    this.#steps = [...this.#steps, step].slice(-MOST_STEPS);
    this.emit("change");
  }

  /** @type {(command: Command) => Command} */
  #withPresentId(command) {
    const id = this.#newIds.get(subjectOf(command));
    return id === undefined ? command : this.#withPresentId({ ...command, id });
  }

  /**
   * How to take a command back, from how things stand before it. Null if it changes no world, or cannot be undone.
   * @param {Command} command
   * @param {Scenario} scenario
   * @returns {Reversal | null}
   */
  #reversalOf(command, scenario) {
    const { type } = command;
    const id = Number(command.id);
    /** @type {(what: string, type: string, fields: object | null | undefined) => Reversal | null} */
    const by = (what, type, fields) => (fields ? { what, opposite: () => ({ type, ...fields }) } : null);
    /** @type {(what: string, type: string) => Reversal} */
    const byRemoving = (what, type) => ({ what, opposite: ({ ids }) => ({ type, id: ids?.[0] }) });
    const food = this.room.world.food.get(id);
    const obstacle = this.room.world.obstacles.get(id);
    const wall = this.room.world.walls.get(id);
    const boid = type.endsWith("_boid") ? this.#boid(id) : null;
    switch (type) {
      case "set": {
        const path = String(command.path);
        const what = `the change to ${pathInWords(path)}`;
        // Setting a value may also have made the table or list that it is in.
        const parents = stepsOf(path).map((_, index, steps) => steps.slice(0, index + 1).join("."));
        const made = parents.find((parent) => valueAt(scenario, parent) === undefined);
        return by(what, type, made ? { path: made, value: null } : { path, value: valueAt(scenario, path) });
      }
      case "patch":
        return by("the change to the scenario", type, { patch: oppositePatch(command.patch, scenario) });
      case "spawn":
        return byRemoving(`adding the ${command.species}`, "remove_boid");
      case "add_food":
        return byRemoving("adding the food", "remove_food");
      case "add_obstacle":
        return byRemoving("adding the obstacle", "remove_obstacle");
      case "add_wall":
        return byRemoving("adding the wall", "remove_wall");
      case "move_wall":
        return by("moving the wall", type, wall && { id, points: pointsOf(wall) });
      case "remove_wall":
        return by("removing the wall", "add_wall", wall && { points: pointsOf(wall) });
      case "move_food":
        return by("moving the food", type, food && { id, x: food.x, y: food.y });
      case "move_obstacle":
        return by("moving the obstacle", type, obstacle && { id, x: obstacle.x, y: obstacle.y });
      case "move_boid":
        return by("moving the boid", type, boid && { id, ...boid.place });
      case "remove_food":
        return by("removing the food", "add_food", food && { x: food.x, y: food.y, amount: scenario.food[id]?.amount });
      case "remove_obstacle":
        return by(
          "removing the obstacle",
          "add_obstacle",
          obstacle && { x: obstacle.x, y: obstacle.y, radius: obstacle.size },
        );
      case "remove_boid":
        return by("removing the boid", "spawn", boid && { species: boid.species, ...boid.place });
      default:
        return null;
    }
  }

  /** @param {number} id */
  #boid(id) {
    const { chains, legend } = this.room.world;
    const place = this.stage.playback.locate(id);
    const chain = [...chains.values()].find((chain) => chain.id.subarray(0, chain.count).includes(id));
    return place && chain && { place: this.stage.camera.inside(place), species: legend?.species[chain.species].name };
  }
}
