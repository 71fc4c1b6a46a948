// The History tab: bookmarks, the runs that were left, forks and the recording.

import { apiUrl, pageUrl, request } from "../net/api.js";
import { whileShown } from "../net/pacing.js";
import { latestChanges } from "../room/changes.js";
import { fill, h, onChange } from "../ui/dom.js";
import { attempt } from "../ui/toast.js";
import { button, form, group, iconButton, labeled, linkButton, note, row, submitButton } from "../ui/widgets.js";
import { clock, sentence } from "../ui/words.js";
import { pausedFor, Scrubber } from "./timeline.js";

/** @import { Room } from "../net/room.js" */
/** @import { Bookmark, RoomSummary, Run } from "../net/types.js" */

/** @type {(text: string, tick: number, ...actions: HTMLElement[]) => HTMLElement} */
const momentItem = (text, tick, ...actions) =>
  h("li", {}, h("time", {}, clock(tick)), h("span", { class: "grow" }, text), actions);

/** @param {Scrubber} scrubber */
function bookmarks(scrubber) {
  const { room } = scrubber;
  const name = h("input", { type: "text", required: true, maxlength: 64 });
  const list = h("ul", { class: "list" });
  const add = async () => {
    if (await attempt(room.request("POST", "bookmarks", { name: name.value }))) name.value = "";
    scrubber.refresh();
  };
  /** @param {Bookmark} bookmark */
  const item = ({ id, name, run, tick }) =>
    momentItem(
      name,
      tick,
      button("Go", () => scrubber.goTo({ bookmark: id }, { run, tick }), {
        "aria-label": `Go to ${name}`,
        "data-key": id,
      }),
      iconButton("erase", `Remove the bookmark ${name}`, () =>
        attempt(room.request("DELETE", `bookmarks/${id}`)).then(scrubber.refresh),
      ),
    );
  scrubber.on(
    "change",
    onChange(
      () => scrubber.present?.bookmarks ?? [],
      (all) => fill(list, all.map(item)),
    ),
  );
  return group("Bookmarks", form(add, labeled("Name this moment", name), submitButton("bookmark", "Bookmark")), list);
}

/** @param {Scrubber} scrubber */
function changes(scrubber) {
  const list = h("ul", { class: "list changes" });
  const update = onChange(
    () => ({ run: scrubber.present?.run ?? 0, events: latestChanges(scrubber.present?.events ?? []) }),
    ({ run, events }) =>
      fill(
        list,
        events.map((event) => {
          const { record, tick } = event;
          if (record == null) return momentItem(sentence(event), tick);
          const attributes = { "aria-label": `Go to before: ${sentence(event)}`, "data-key": record };
          const before = button("Before", () => scrubber.goTo({ before: record }, { run, tick }), attributes);
          return momentItem(sentence(event), tick, before);
        }),
      ),
  );
  scrubber.on("change", update);
  return group("Latest changes", list);
}

/** @param {Scrubber} scrubber */
function leftRuns(scrubber) {
  const list = h("ul", { class: "list" });
  /** @type {Run[]} */
  let runs = [];
  /** @param {Run} run */
  const item = ({ run, scenario_name, from, last_tick }) =>
    momentItem(
      `Run ${run}: ${scenario_name}${from ? `, from ${clock(from.tick)} of run ${from.run}` : ""}`,
      last_tick,
      button("Go", () => scrubber.goTo({ run, tick: last_tick }, { run, tick: last_tick }), {
        "aria-label": `Go to the end of run ${run}`,
        "data-key": run,
      }),
    );
  // A scrub leaves behind runs in which nothing happened. They hold nothing that their source does not.
  const update = onChange(
    () =>
      runs
        .filter(({ current, changes, from, last_tick }) => !current && (changes || last_tick > (from?.tick ?? 0)))
        .sort((a, b) => b.run - a.run),
    (left) => fill(list, left.map(item)),
  );
  const element = group("Other runs", note("Going back loses nothing: each run that you leave is listed here."), list);
  whileShown(element, 2000, async () => {
    runs = await scrubber.room.request("GET", "runs");
    update();
  });
  return element;
}

/** @param {Room} room */
function forks(room) {
  const name = h("input", { type: "text", placeholder: "optional", autocapitalize: "off" });
  const links = row();
  const compareUrl = (/** @type {string} */ other) => pageUrl({ room: room.name, view: "compare", with: other });
  const fork = async () => {
    // Both start paused at one tick, so that they are in step.
    const body = { name: name.value.trim() || undefined, paused: true };
    const made = await attempt(pausedFor(room, () => room.request("POST", "fork", body)));
    if (!made) return;
    location.assign(compareUrl(made.name));
    // The form stays busy while the other page loads.
    await new Promise((resolve) => addEventListener("pagehide", resolve, { once: true }));
  };
  /** @type {RoomSummary[]} */
  let rooms = [];
  const update = onChange(
    () => rooms.map(({ name }) => name).filter((other) => other !== room.name),
    (others) =>
      fill(
        links,
        others.map((other) => linkButton("chart", `Compare with ${other}`, compareUrl(other))),
      ),
  );
  const element = group(
    "What if?",
    note("A fork is a new room from this moment. Change one thing in it, and compare the two."),
    form(fork, labeled("Name of the fork", name), submitButton("fork", "Fork")),
    links,
  );
  whileShown(element, 5000, async () => {
    ({ rooms } = await request("GET", "rooms"));
    update();
  });
  return element;
}

/**
 * @param {Room} room
 * @param {HTMLElement} slot the place under the world for the timeline, which is shown along with this tab
 */
export function historySection(room, slot) {
  const scrubber = new Scrubber(room);
  const recording = linkButton("download", "Download the recording", apiUrl(`${room.path}/recording`), {
    download: "",
  });
  const element = h(
    "div",
    { class: "section" },
    note("Drag the timeline to go back. The world pauses there, and every screen follows."),
    bookmarks(scrubber),
    forks(room),
    changes(scrubber),
    leftRuns(scrubber),
    row(recording),
  );
  slot.append(scrubber.element);
  new ResizeObserver(() => slot.toggleAttribute("hidden", element.offsetWidth === 0)).observe(element);
  return element;
}
