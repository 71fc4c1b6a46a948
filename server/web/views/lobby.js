// The front page: every room. The host also sees each one live, and can add and remove rooms.

import { Stage } from "../draw/stage.js";
import { pageUrl, request, roomPath } from "../net/api.js";
import { whileShown } from "../net/pacing.js";
import { Room } from "../net/room.js";
import { fill, h, onChange, setText } from "../ui/dom.js";
import { showMain } from "../ui/notice-page.js";
import { preferences } from "../ui/preferences.js";
import { attempt } from "../ui/toast.js";
import {
  button,
  form,
  group,
  iconButton,
  labeled,
  linkButton,
  note,
  openDialog,
  row,
  setChoices,
  submitButton,
} from "../ui/widgets.js";
import { counted } from "../ui/words.js";

/** @import { RoomSummary } from "../net/types.js" */

/**
 * A small live picture of a room. It holds a stream only while it is on screen.
 * @param {string} name
 */
function thumbnail(name) {
  const element = h("div", { class: "thumbnail" });
  /** @type {Room | null} */
  let room = null;
  new IntersectionObserver(async (entries) => {
    room?.close();
    element.replaceChildren();
    const opened = entries.at(-1)?.isIntersecting ? new Room(name) : null;
    room = opened;
    // A browser makes only six requests at a time, so where the stream is long polls a still picture must do.
    opened?.on("frame", () => opened.transport?.kind === "poll" && opened.close());
    await opened?.ready;
    if (opened && room === opened && opened.link !== "gone") element.append(new Stage(opened, { flat: true }));
  }).observe(element);
  return element;
}

/**
 * @param {string} name
 * @param {string} key
 * @param {() => void} removed
 */
function askToRemove(name, key, removed) {
  const remove = async () => {
    dialog.close();
    await attempt(request("DELETE", roomPath(name), { secret: key }));
    removed();
  };
  const dialog = openDialog(
    `Remove ${name}?`,
    h("p", {}, "Its world, history and bookmarks go with it. This cannot be undone."),
    row(
      button("Remove the room", remove, { icon: "erase" }),
      button("Keep it", () => dialog.close()),
    ),
  );
}

/**
 * @param {string} name
 * @param {{ key: string | null, view: string, refresh: () => void }} lobby
 */
function roomCard(name, { key, view, refresh }) {
  const [description, facts] = [note(), h("p", { class: "facts" })];
  const link = h("a", { href: pageUrl(view ? { room: name, view } : { room: name }) }, name);
  const element = h(
    "li",
    { class: "card" },
    key && thumbnail(name),
    h("h2", {}, link),
    facts,
    description,
    key &&
      row(
        linkButton("screen", "Projector", pageUrl({ room: name, view: "projector" }), {
          target: "_blank",
          "aria-label": `Projector for ${name}`,
        }),
        iconButton("erase", `Remove ${name}`, () => askToRemove(name, key, refresh)),
      ),
  );
  /** @param {RoomSummary} room */
  const update = (room) => {
    const states = [room.paused && "paused", room.policy.frozen && "frozen", room.policy.closed && "closed"];
    const parts = [
      room.scenario_name,
      counted(room.present, "person", "people"),
      counted(room.boids, "boid"),
      `code ${room.code}`,
    ];
    setText(facts, [...parts, ...states].filter(Boolean).join(" · "));
    setText(description, room.description);
  };
  return { element, update };
}

/**
 * @param {string} key
 * @param {() => void} created
 */
async function newRoomForm(key, created) {
  const { scenarioMenu } = await import("../host/world.js");
  const name = h("input", { type: "text", required: true, placeholder: "group-1", autocapitalize: "off" });
  const scenario = setChoices(
    h("select"),
    (await scenarioMenu()).map((entry) => entry.name),
  );
  scenario.value = "meadow";
  const create = async () => {
    const body = { name: name.value.trim(), scenario: scenario.value };
    if (await attempt(request("POST", "rooms", { secret: key, body }))) name.value = "";
    created();
  };
  return group(
    "A room for each group",
    form(create, labeled("Name", name), labeled("Scenario", scenario), submitButton("plus", "Create")),
  );
}

/**
 * @param {string | null} key
 * @param {string} view the one that the rooms' links lead to
 */
export async function showLobby(key, view) {
  preferences.loadPersonal(key !== null);
  preferences.controlsOnly = false;
  const list = h("ul", { class: "cards" });
  const lead = note();
  /** @type {Map<string, ReturnType<typeof roomCard>>} */
  let cards = new Map();
  /** @type {RoomSummary[]} */
  let rooms = [];
  const layOut = onChange(
    () => rooms.map(({ name }) => name),
    (names) => {
      cards = new Map(names.map((name) => [name, cards.get(name) ?? roomCard(name, { key, view, refresh })]));
      fill(
        list,
        [...cards.values()].map(({ element }) => element),
      );
      setText(lead, names.length > 0 ? "Pick a room. Everyone in it sees the same flock." : "There are no rooms yet.");
    },
  );
  const heading = h("h1", {}, h("img", { src: "icon.svg", alt: "" }), "flockd");
  const main = h("main", { class: "lobby" }, h("div", {}, heading, lead), list);
  const refresh = whileShown(main, 2000, async () => {
    ({ rooms } = await request("GET", "rooms"));
    layOut();
    for (const room of rooms) cards.get(room.name)?.update(room);
  });
  if (key) main.append(await newRoomForm(key, refresh));
  showMain("Rooms", main);
}
