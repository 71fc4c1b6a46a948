// What the front page has for the host alone.

import { Stage } from "../draw/stage.js";
import { hostButtons } from "../host/bar.js";
import { pageUrl, request } from "../net/api.js";
import { Room } from "../net/room.js";
import { follow } from "../ui/notice-page.js";
import { served, t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { afterDrawing, component, h } from "../ui/view.js";
import { bound, form, group, labeled, select, submitButton } from "../ui/widgets.js";
import { titleOf } from "../ui/words.js";

export { askToRemoveRoom } from "../host/history.js";

/** @import { LibraryEntry, RoomSummary, ScenarioEntry } from "../net/types.js" */
/** @import { Life } from "../ui/view.js" */

/** A small live picture of a room. It holds a stream only while it is on screen. */
export const thumbnail = component((/** @type {Life} */ life, /** @type {{ name: string }} */ { name }) => {
  /** @type {Room | null} */
  let room = null;
  /** @type {Stage | null} */
  let stage = null;
  const observer = new IntersectionObserver(async (entries) => {
    room?.close();
    const opened = entries[entries.length - 1].isIntersecting ? new Room(name) : null;
    [room, stage] = [opened, null];
    // A browser makes only six requests at a time, so where the stream is long polls a still picture must do.
    opened?.on("frame", () => opened.transport?.kind === "poll" && opened.close());
    await opened?.ready;
    if (opened && room === opened && opened.link !== "gone") stage = new Stage(opened, { flat: true });
    life.redraw();
  });
  afterDrawing(() => observer.observe(life.element));
  life.onEnd(() => [observer.disconnect(), room?.close()]);
  return () => h("div", { class: "thumbnail" }, stage);
});

export const newRoomForm = component(
  (/** @type {Life} */ life, /** @type {{ secret: string, created: () => void }} */ { secret, created }) => {
    const state = { name: "", scenario: "meadow" };
    const menu = life.poll(30_000, async () => {
      /** @type {[{ worlds: LibraryEntry[] }, ScenarioEntry[]]} */
      const [{ worlds }, builtIn] = await Promise.all([
        request("GET", "library", { secret }),
        request("GET", "scenarios"),
      ]);
      const all = [
        ...worlds.map(({ name, title }) => [name, served(title)]),
        ...builtIn.map(({ name }) => [name, titleOf({ scenario_name: name })]),
      ];
      return /** @type {[string, string][]} */ (all);
    });
    const create = async () => {
      if (await attempt(request("POST", "rooms", { secret, body: { ...state, name: state.name.trim() } })))
        state.name = "";
      created();
    };
    const choose = (/** @type {string} */ scenario) => Object.assign(state, { scenario });
    return () =>
      group(
        t("A room for each group"),
        menu.value &&
          form(
            create,
            labeled(
              t("Name"),
              bound(state, "name", { required: true, placeholder: t("Group 1"), autocapitalize: "off" }),
            ),
            labeled(t("Scenario"), select(menu.value, state.scenario, choose)),
            submitButton("plus", t("Create")),
          ),
      );
  },
);

/** Here Scenarios and Invite are about the room `main`, or else the first. With no room at all they make one. */
export const lobbyButtons = component((_, /** @type {{ secret: string, rooms: RoomSummary[] }} */ props) => {
  const { secret } = props;
  const first = () => props.rooms.find(({ name }) => name === "main") ?? props.rooms[0];
  /** @type {Room | undefined} */
  let opened;
  const room = async () => {
    const { name } =
      first() ?? (await request("POST", "rooms", { secret, body: { name: "main", scenario: "worksheet" } }));
    if (opened?.name !== name) opened?.close();
    opened = opened?.name === name ? opened : follow(new Room(name, { key: secret, view: { controls_only: true } }));
    await opened.ready;
    return opened;
  };
  const chosen = () => location.assign(pageUrl({ room: opened?.name ?? "" }));
  return (latest) => {
    props = latest;
    return hostButtons({ secret, room, policy: first()?.policy, chosen });
  };
});
