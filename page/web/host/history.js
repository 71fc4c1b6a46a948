// The Rewind tab: bookmarks, forks, the latest changes, the runs that were left, and the recording.

import { request, roomPath } from "../net/api.js";
import { latestChanges } from "../room/changes.js";
import { showToClass } from "../room/showing.js";
import { confirm } from "../ui/dialog.js";
import { download } from "../ui/download.js";
import { t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { component, h } from "../ui/view.js";
import {
  bound,
  button,
  fold,
  form,
  group,
  iconButton,
  labeled,
  nameForm,
  note,
  row,
  section,
  submitButton,
} from "../ui/widgets.js";
import { clock, dated, sentence, titleOf } from "../ui/words.js";
import { pausedFor, Scrubber, timeline } from "./timeline.js";

/** @import { Room } from "../net/room.js" */
/** @import { Bookmark, RoomEvent, RoomSummary, Run } from "../net/types.js" */
/** @import { Children, Life, View } from "../ui/view.js" */

/** The tab and the strip under the world share it. @type {Scrubber | undefined} */
let shared;

/** @param {Room} room */
function scrubberOf(room) {
  shared ??= new Scrubber(room);
  return shared;
}

/** @type {(key: number | undefined, text: Children, tick: number, ...actions: Children[]) => View} */
const momentItem = (key, text, tick, ...actions) =>
  h("li", { key }, h("time", {}, clock(tick)), h("span", { class: "grow" }, text), actions);

/** @param {Scrubber} scrubber */
function bookmarks(scrubber) {
  const { room } = scrubber;
  const add = (/** @type {string} */ name) => room.request("POST", "bookmarks", { name }).then(scrubber.refresh);
  /** @param {Bookmark} bookmark */
  const item = ({ id, name, run, tick }) =>
    momentItem(
      id,
      name,
      tick,
      button(t("Go"), () => scrubber.goTo({ bookmark: id }, { run, tick }), {
        "aria-label": t("Go to {name}", { name }),
      }),
      iconButton("erase", t("Remove the bookmark {name}", { name }), () =>
        attempt(room.request("DELETE", `bookmarks/${id}`)).then(scrubber.refresh),
      ),
    );
  return group(
    t("Bookmarks"),
    nameForm({ label: t("Name this moment"), action: t("Bookmark"), icon: "bookmark", add }),
    h("ul", { class: "list" }, scrubber.present?.bookmarks.map(item)),
  );
}

/** @param {Scrubber} scrubber */
function changes(scrubber) {
  const { run = 0, events = [] } = scrubber.present ?? {};
  /** @param {RoomEvent} event */
  const item = (event) => {
    const [{ record, tick }, change] = [event, sentence(event)];
    const props = { "aria-label": t("Go to before: {change}", { change }) };
    return momentItem(
      record ?? undefined,
      change,
      tick,
      record != null && button(t("Before"), () => scrubber.goTo({ before: record }, { run, tick }), props),
    );
  };
  const items = latestChanges(events).map(item);
  return group(
    t("Latest changes"),
    items.length > 0 ? h("ul", { class: "list changes" }, items) : note(t("Nothing yet.")),
  );
}

const leftRuns = component((/** @type {Life} */ life, /** @type {{ scrubber: Scrubber }} */ { scrubber }) => {
  const runs = life.poll(2000, () => /** @type {Promise<Run[]>} */ (scrubber.room.request("GET", "runs")));
  /** @param {Run} left */
  const item = (left) => {
    const { run, from, began, last_tick: tick } = left;
    const origin = from && t("from {time} of run {run}", { time: clock(from.tick), run: from.run });
    const facts = [began && dated(began), t("run {run}", { run }), origin].filter(Boolean).join(" · ");
    const go = button(t("Go"), () => scrubber.goTo({ run, tick }, { run, tick }), {
      "aria-label": t("Go to the end of run {run}", { run }),
    });
    return momentItem(run, [titleOf(left), h("small", { class: "below" }, facts)], tick, go);
  };
  return () => {
    // A scrub leaves behind runs in which nothing happened. They hold nothing that their source does not.
    const left = runs.value?.filter(
      ({ current, changes, from, last_tick }) => !current && (changes || last_tick > (from?.tick ?? 0)),
    );
    return h(
      "div",
      { class: "group" },
      note(t("Going back loses nothing: each run that you leave is listed here.")),
      h("ul", { class: "list" }, left?.sort((a, b) => b.run - a.run).map(item)),
    );
  };
});

/** @type {(name: string, secret: string | undefined, removed: () => void) => void} */
export const askToRemoveRoom = (name, secret, removed) =>
  confirm(
    {
      question: t("Remove {name}?", { name }),
      yes: t("Remove the room"),
      act: () => attempt(request("DELETE", roomPath(name), { secret })).then(removed),
    },
    t("Its world, history and bookmarks go with it. This cannot be undone."),
  );

const forks = component((/** @type {Life} */ life, /** @type {{ room: Room }} */ { room }) => {
  const state = { name: "" };
  const list = life.poll(5000, () => /** @type {Promise<{ rooms: RoomSummary[] }>} */ (request("GET", "rooms")));
  const compare = (/** @type {string} */ name) => attempt(showToClass(room, { compared_room: name }));
  const fork = async () => {
    // Both start paused at one tick, so that they are in step.
    const body = { name: state.name.trim() || undefined, paused: true };
    const made = await attempt(pausedFor(room, () => room.request("POST", "fork", body)));
    if (!made) return;
    state.name = "";
    await compare(made.name);
  };
  /** @param {RoomSummary} other */
  const item = ({ name, forked_from }) =>
    h(
      "li",
      { key: name },
      button(t("Compare with {name}", { name }), () => compare(name), { icon: "chart" }),
      forked_from?.room === room.name &&
        iconButton("erase", t("Remove {name}", { name }), () => askToRemoveRoom(name, room.key, list.refresh)),
    );
  return () =>
    group(
      t("What if?"),
      note(t("A fork is a copy of the world from this moment. Change one thing in it, and see the two side by side.")),
      form(
        fork,
        labeled(t("Name of the fork"), bound(state, "name", { placeholder: t("optional"), autocapitalize: "off" })),
        submitButton("fork", t("Fork")),
      ),
      h("ul", { class: "list" }, list.value?.rooms.filter(({ name }) => name !== room.name).map(item)),
    );
});

/** @param {Room} room */
export const timelineOf = (room) => timeline({ scrubber: scrubberOf(room) });

/** @param {Room} room */
export function historySection(room) {
  const scrubber = scrubberOf(room);
  return section(
    note(t("Drag the timeline to go back. The world pauses there.")),
    bookmarks(scrubber),
    forks({ room }),
    changes(scrubber),
    fold(t("Other runs"), () => leftRuns({ scrubber })),
    row(button(t("Download the recording"), () => download(`${room.path}/recording`, room.key), { icon: "download" })),
  );
}
