// The World tab: switching scenario, starting again, and the scenario as a file.

import { apiUrl, asRefusal, request } from "../net/api.js";
import { fill, h, onChange, setText } from "../ui/dom.js";
import { attempt, toast } from "../ui/toast.js";
import { button, form, group, labeled, linkButton, row, submitButton } from "../ui/widgets.js";

/** @import { Room } from "../net/room.js" */

/** @returns {Promise<{ name: string, description: string }[]>} */
export const scenarioMenu = () => request("GET", "scenarios");

/** @param {Room} room */
function restart(room) {
  const seed = h("input", { type: "text", inputmode: "numeric", required: true });
  const fault = h("p", { class: "fault", role: "alert" });
  const reset = (/** @type {object} */ fields) => attempt(room.command({ type: "reset", ...fields }));
  const resetWithSeed = () => {
    // A larger number would be rounded on its way through JavaScript, and give another run without a word.
    const isExact = /^\d+$/.test(seed.value.trim()) && Number.isSafeInteger(Number(seed.value));
    setText(fault, isExact ? "" : `A seed is a whole number from 0 to ${Number.MAX_SAFE_INTEGER}.`);
    if (isExact) reset({ seed: Number(seed.value) });
  };
  const update = onChange(
    () => room.status.seed,
    (value) => Object.assign(seed, { value }),
  );
  room.on("status", update);
  update();
  return group(
    "Start again",
    form(resetWithSeed, labeled("Seed", seed), submitButton("reset", "Reset")),
    fault,
    row(
      button("New seed", () => reset({ seed: Math.floor(Math.random() * 1e6) })),
      button("Undo all changes", () => reset({ restore: true }), { title: "Reset to the scenario as it was loaded" }),
      button("Add food", () => attempt(room.command({ type: "add_food" })), { icon: "food" }),
    ),
  );
}

/** @param {Room} room */
function files(room) {
  const fault = h("pre", { class: "fault", role: "alert" });
  const picker = h("input", { type: "file", accept: ".toml,.json", hidden: true });
  picker.addEventListener("change", async () => {
    const file = picker.files?.[0];
    if (!file) return;
    try {
      const { notes = [] } = await room.request("PUT", "scenario", file);
      setText(fault, "");
      toast([`Loaded ${file.name}.`, ...notes].join(" "));
    } catch (error) {
      setText(fault, asRefusal(error).message);
    }
    // Choosing the same file again, once it is mended, must count as a change.
    picker.value = "";
  });
  const download = linkButton("download", "Download", apiUrl(`${room.path}/scenario?format=toml`), {
    download: `${room.name}.toml`,
  });
  return group(
    "The scenario as a file",
    row(
      download,
      button("Upload", () => picker.click(), { icon: "upload" }),
      picker,
    ),
    fault,
  );
}

/** @param {Room} room */
export async function worldSection(room) {
  const entries = await scenarioMenu();
  const menu = h("div", { class: "menu" });
  const update = onChange(
    () => room.status.scenario_name,
    (current) =>
      fill(
        menu,
        entries.map(({ name, description }) => {
          const onclick = () => attempt(room.command({ type: "load", scenario: name }));
          const attributes = { type: "button", "aria-current": name === current && "true", "data-key": name, onclick };
          return h("button", attributes, h("strong", {}, name), h("span", {}, description));
        }),
      ),
  );
  room.on("status", update);
  update();
  return h("div", { class: "section" }, restart(room), files(room), group("Switch scenario", menu));
}
