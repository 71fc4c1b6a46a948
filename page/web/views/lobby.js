// The front page: every room. The host also sees each one live, and can add and remove rooms.

import { Stage } from "../draw/stage.js";
import { pageUrl, request, roomPath } from "../net/api.js";
import { whileShown } from "../net/pacing.js";
import { Room } from "../net/room.js";
import { askToRemove } from "../ui/dialog.js";
import { fill, h, onChange, setText } from "../ui/dom.js";
import { FaultLine } from "../ui/fault-line.js";
import { showMain } from "../ui/notice-page.js";
import { preferences } from "../ui/preferences.js";
import { inWords } from "../ui/refusals.js";
import { attempt } from "../ui/toast.js";
import { form, group, iconButton, labeled, linkButton, note, row, setChoices, submitButton } from "../ui/widgets.js";
import { counted } from "../ui/words.js";

/** @import { RoomSummary } from "../net/types.js" */
/** @import { IconName } from "../ui/icons.js" */

/** Milliseconds after which a list that has not come is taken for a server that is away. */
const PATIENCE_MS = 8000;

/** @type {(room: string, view: string) => string} */
const addressOf = (room, view) => pageUrl(view ? { room, view } : { room });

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
    const opened = entries[entries.length - 1].isIntersecting ? new Room(name) : null;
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
function removeRoom(name, key, removed) {
  const remove = () => attempt(request("DELETE", roomPath(name), { secret: key })).then(removed);
  askToRemove(
    { question: `Remove ${name}?`, yes: "Remove the room", remove },
    h("p", {}, "Its world, history and bookmarks go with it. This cannot be undone."),
  );
}

/**
 * @param {string} name
 * @param {{ key: string | null, view: string, refresh: () => void }} lobby
 */
function roomCard(name, { key, view, refresh }) {
  const description = note();
  const facts = h("p", { class: "facts" });
  const link = h("a", { href: addressOf(name, view) }, name);
  /** @type {(icon: IconName, label: string, view: string) => HTMLElement} */
  const screenLink = (icon, label, view) =>
    linkButton(icon, label, pageUrl({ room: name, view }), { target: "_blank", "aria-label": `${label} for ${name}` });
  const element = h(
    "li",
    { class: "card" },
    key && thumbnail(name),
    h("h2", {}, link),
    facts,
    description,
    row(
      key && screenLink("screen", "Projector", "projector"),
      screenLink("expand", "Wall", "wall"),
      key && iconButton("erase", `Remove ${name}`, () => removeRoom(name, key, refresh)),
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
  const name = h("input", { type: "text", required: true, placeholder: "Group 1", autocapitalize: "off" });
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
 * The box for a room's code.
 * @param {string} view
 * @param {string} typed a code that led nowhere, or none
 */
function codeForm(view, typed) {
  const box = h("input", {
    type: "text",
    required: true,
    autocapitalize: "characters",
    autocomplete: "off",
    spellcheck: "false",
    class: "code",
  });
  const fault = new FaultLine(box);
  const join = async () => {
    // Someone may paste the whole short address.
    const code = box.value.replace(/\s/g, "").split("/").filter(Boolean).pop()?.toUpperCase() ?? "";
    const list = await attempt(request("GET", "rooms"));
    const room = list?.rooms.find((/** @type {RoomSummary} */ room) => room.code === code);
    if (room) location.assign(addressOf(room.name, view));
    else if (list) fault.show(`No room has the code “${code}”. Check it against the big screen.`);
  };
  box.value = typed;
  if (typed) join();
  return h(
    "div",
    { class: "group" },
    form(join, labeled("Room code", box), submitButton("next", "Join")),
    fault.element,
  );
}

/**
 * @param {string | null} key
 * @param {string} view the one that the rooms' links lead to
 * @param {string} code what was typed as a short address, if the server knew no such room
 */
export async function showLobby(key, view, code) {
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
    },
  );
  const heading = h("h1", {}, h("img", { src: "icon.svg", alt: "" }), "flockd");
  const trouble = h("p", { class: "callout", role: "status" });
  const rest = h("div", { class: "section" }, codeForm(view, code), list);
  const main = h("main", { class: "lobby" }, h("div", {}, heading, lead), trouble, rest);
  const refresh = whileShown(main, 2000, async () => {
    try {
      ({ rooms } = await request("GET", "rooms", { patience: PATIENCE_MS }));
      setText(trouble, "");
    } catch (error) {
      setText(trouble, `${inWords(error)} This page keeps trying.`);
    }
    rest.hidden = lead.hidden = trouble.textContent !== "";
    setText(lead, rooms.length > 0 ? "Pick a room. Everyone in it sees the same flock." : "There are no rooms yet.");
    layOut();
    for (const room of rooms) cards.get(room.name)?.update(room);
  });
  if (key) rest.append(await newRoomForm(key, refresh));
  showMain("Rooms", main);
}
