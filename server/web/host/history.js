// The History tab: bookmarks, the runs that were left, forks and the recording.

import { apiUrl, pageUrl, request } from "../net/api.js";
import { whileShown } from "../net/pacing.js";
import { fill, h, onChange } from "../ui/dom.js";
import { attempt } from "../ui/toast.js";
import { button, form, group, iconButton, labeled, linkButton, note, row, submitButton } from "../ui/widgets.js";
import { clock, sentence } from "../ui/words.js";
import { Scrubber } from "./timeline.js";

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
      button("Go", () => scrubber.goTo({ run, tick }), { "aria-label": `Go to ${name}`, "data-key": id }),
      iconButton("erase", `Forget ${name}`, () =>
        attempt(room.request("DELETE", `bookmarks/${id}`)).then(scrubber.refresh),
      ),
    );
  scrubber.on(
    "change",
    onChange(
      () => scrubber.timeline?.bookmarks ?? [],
      (all) => fill(list, all.map(item)),
    ),
  );
  return group("Bookmarks", form(add, labeled("Name this moment", name), submitButton("bookmark", "Bookmark")), list);
}

/** @param {Scrubber} scrubber */
function changes(scrubber) {
  const list = h("ul", { class: "list changes" });
  const update = onChange(
    () => ({ run: scrubber.timeline?.run ?? 0, events: scrubber.timeline?.events.slice(-8).reverse() ?? [] }),
    ({ run, events }) =>
      fill(
        list,
        events.map((deed) => {
          // A tick's moment comes after its commands, so the world without this change is one tick earlier.
          const before = () => scrubber.goTo({ run, tick: Math.max(deed.tick - 1, 0) });
          const attributes = {
            "aria-label": `Go to before: ${sentence(deed)}`,
            "data-key": deed.tick + sentence(deed),
          };
          return momentItem(sentence(deed), deed.tick, button("Before", before, attributes));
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
      button("Go", () => scrubber.goTo({ run, tick: last_tick }), {
        "aria-label": `Go to the end of run ${run}`,
        "data-key": run,
      }),
    );
  // A scrub leaves behind runs in which no time passed. They hold nothing that their source does not.
  const update = onChange(
    () =>
      runs
        .filter(({ current, from, last_tick }) => !current && last_tick > (from?.tick ?? 0))
        .sort((a, b) => b.run - a.run),
    (left) => fill(list, left.map(item)),
  );
  const element = group("Other runs", note("Going back destroys nothing: what you leave is listed here."), list);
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
    if (!(await attempt(room.command({ type: "pause" })))) return;
    const made = await attempt(room.request("POST", "fork", { name: name.value.trim() || undefined, paused: true }));
    if (made) location.assign(compareUrl(made.name));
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
