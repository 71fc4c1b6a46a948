// A message about a refusal goes as soon as its reason may have gone.

import { whenChanged } from "../net/emitter.js";
import { clearFaults } from "../ui/fault-line.js";
import { withdrawRefusal } from "../ui/toast.js";

/** @import { Room } from "../net/room.js" */

/** @param {Room} room */
export function withdrawOutdatedMessages(room) {
  const onNewRun = whenChanged(() => [room.status.run], clearFaults);
  const onNewTerms = whenChanged(() => {
    const { run, policy, removed, paused, speed } = room.status;
    return [run, policy, removed, paused, speed, room.link];
  }, withdrawRefusal);
  let predators = 0;
  const update = () => {
    onNewRun();
    onNewTerms();
    if (room.status.guest_predators < predators) withdrawRefusal();
    predators = room.status.guest_predators;
  };
  room.on("status", update);
  room.on("link", update);
  room.on("applied", clearFaults);
  update();
}
