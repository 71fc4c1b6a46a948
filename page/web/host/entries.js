// The entries of a game of rules, as the host sees them: reading, showing and saving them, and running a tournament.

import { scoreInWords } from "../play/scores.js";
import { policySwitch } from "../room/policy-switch.js";
import { showToClass } from "../room/showing.js";
import { entryListing, pollEntries } from "../rules/listing.js";
import { openDialog } from "../ui/dialog.js";
import { download } from "../ui/download.js";
import { t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { component, h } from "../ui/view.js";
import { bound, button, dot, form, group, labeled, note, row, section, submitButton } from "../ui/widgets.js";

/** @import { Room } from "../net/room.js" */
/** @import { PlayerEntry } from "../net/types.js" */
/** @import { Life } from "../ui/view.js" */

const USUAL_ROUNDS = "50";

/** @type {(room: Room, entry: PlayerEntry) => void} */
function openEntry(room, entry) {
  const { id, name, score } = entry;
  openDialog(t("The rules of {name}", { name }), (close) => [
    score != null && note(scoreInWords(room.status.scenario.play, score)),
    entryListing(room.status.scenario, entry),
    row(
      button(
        t("Show the class"),
        async () => (await attempt(showToClass(room, { shown_entry: id }))) !== false && close(),
        {
          icon: "screen",
          class: "button main grow",
        },
      ),
    ),
  ]);
}

export const entryGroups = component((/** @type {Life} */ life, /** @type {{ room: Room }} */ { room }) => {
  const entries = pollEntries(life, room, 2000);
  const state = { rounds: USUAL_ROUNDS };
  const run = async () => {
    const tournament = await attempt(room.request("POST", "tournaments", { seeds: Number(state.rounds) }));
    if (tournament) await attempt(showToClass(room, { shown_experiment: tournament.id, hide_verdict: false }));
  };
  /** @param {PlayerEntry} entry */
  const item = (entry) => {
    const { id, name, color, rules } = entry;
    const facts = [
      rules ? t("{count} rules", { count: rules.length }) : t("steered"),
      id === room.status.policy.shown_entry && t("shown to the class"),
    ];
    return h(
      "li",
      { key: id },
      dot(color),
      h("span", { class: "grow" }, `${name} `, h("small", {}, facts.filter(Boolean).join(" · "))),
      rules &&
        button(t("Read"), () => openEntry(room, entry), { "aria-label": t("Read the rules of {name}", { name }) }),
    );
  };
  const save = (/** @type {string} */ route, /** @type {string} */ ending) => () =>
    download(`${room.path}/${route}`, room.key, `${room.name}-entries.${ending}`);
  return () => {
    const all = [...(entries.value ?? [])].sort((a, b) => a.name.localeCompare(b.name));
    return section(
      group(
        t("Tournament"),
        form(
          run,
          labeled(t("Rounds"), bound(state, "rounds", { type: "number", min: 1, max: 1000, required: true })),
          submitButton("lab", t("Run a tournament")),
        ),
        note(t("One round is mostly luck. This plays many, unseen, and shows the class who is really ahead.")),
      ),
      group(
        t("Entries"),
        all.length === 0 ? note(t("Nobody has entered rules yet.")) : h("ul", { class: "list roster" }, all.map(item)),
        all.length > 0 &&
          row(
            button(t("Save as a table"), save("entries.csv", "csv"), { icon: "download" }),
            button(t("Save as JSON"), save("entries", "json"), { icon: "download" }),
          ),
        room.status.scenario.play?.steer !== false &&
          policySwitch(
            room,
            "steered_entries",
            t("Admit entries that are steered"),
            t("For a program, such as a trained agent."),
          ),
      ),
    );
  };
});
