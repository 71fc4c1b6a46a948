// The Rules tab: where a player writes the rules of their boids, tries them, and enters them.

import { whenChanged } from "../net/emitter.js";
import { remember } from "../net/storage.js";
import { choicesOf, traitSlider } from "../play/design.js";
import { scoreInWords } from "../play/scores.js";
import { inspector } from "../room/inspector.js";
import { saveFile } from "../ui/download.js";
import { served, t } from "../ui/text.js";
import { attempt, toast } from "../ui/toast.js";
import { afterDrawing, component, h } from "../ui/view.js";
import { button, fileButton, fold, form, labeled, note, row, select, submitButton } from "../ui/widgets.js";
import { namedChoices } from "../ui/words.js";
import { toCode } from "./code.js";
import { codeEditor } from "./code-editor.js";
import { codeListing, pollEntries } from "./listing.js";
import { Practice, practiceWorld } from "./practice.js";
import { sentenceEditor } from "./sentence-editor.js";
import { areSame, Work } from "./work.js";

/** @import { Player } from "../play/player.js" */
/** @import { Life } from "../ui/view.js" */
/** @import { Try } from "./work.js" */

/** @param {Work} work */
function modeSwitch(work) {
  const isCode = work.draft.text !== undefined;
  const toWords = () =>
    work.syntaxMistake
      ? toast(t("Fix the marked line first, or go back to an earlier try."))
      : work.setRules(work.draft.rules);
  return h(
    "div",
    { class: "row", role: "group", "aria-label": t("How to write") },
    button(t("Menus"), toWords, { icon: "tune", "aria-pressed": !isCode }),
    button(t("Code"), () => isCode || work.setText(toCode(work.draft.rules)), { icon: "code", "aria-pressed": isCode }),
  );
}

/** @param {Work} work */
function earlierTries(work) {
  const { play } = work.room.status.scenario;
  /** @param {Try} earlier */
  const item = (earlier) => {
    const { number, rules, score } = earlier;
    const facts = [t("{count} rules", { count: rules.length }), score != null && scoreInWords(play, score)];
    return h(
      "li",
      { key: number },
      h(
        "span",
        { class: "grow" },
        t("Try {number}:", { number }),
        " ",
        h("small", {}, facts.filter(Boolean).join(" · ")),
      ),
      areSame(rules, work.draft.rules) && !work.syntaxMistake
        ? h("small", {}, t("as it is now"))
        : button(t("Go back"), () => work.replace(earlier), {
            icon: "undo",
            "aria-label": t("Go back to try {number}", { number }),
          }),
    );
  };
  return fold(t("Earlier tries"), () => [
    h("ul", { class: "list" }, work.tries.reverse().map(item)),
    row(button(t("Start over"), () => work.replace(work.startingDraft(work.species)), { icon: "reset" })),
  ]);
}

/** @param {Work} work */
function files(work) {
  const { room } = work;
  const save = () => {
    if (work.syntaxMistake) return toast(t("Fix the marked line first, or go back to an earlier try."));
    const { species, traits = {}, rules } = work.entry;
    const brief = rules.map(({ when, set = {}, ...rule }) => ({
      when: when ?? undefined,
      ...rule,
      ...(Object.keys(set).length > 0 && { set }),
    }));
    const entry = { species, ...(Object.keys(traits).length > 0 && { traits }), rules: brief };
    saveFile(
      new Blob([`${JSON.stringify(entry, null, 2)}\n`], { type: "application/json" }),
      `${room.participant?.name ?? "rules"}.json`,
    );
  };
  const open = async (/** @type {File[]} */ [file]) => {
    const review = await attempt(room.seat.request("POST", "entries/check", file));
    if (!review) return;
    work.replace(review.entry);
    for (const { name, key } of choicesOf(room, work.species)) {
      if (review.entry.traits?.[name] !== undefined) remember(key, String(review.entry.traits[name]));
    }
  };
  return row(
    button(t("Save as a file"), save, { icon: "download" }),
    fileButton(t("Open a file"), open, { accept: ".json,.toml" }),
  );
}

/** `game` tells this game from others, and `leave` goes back to the class's world. */
const bench = component(
  (
    /** @type {Life} */ life,
    /** @type {{ player: Player, game: string, leave: () => void }} */ { player, game, leave },
  ) => {
    const { room } = player;
    const work = new Work(room, game);
    const practice = new Practice(work);
    const entries = pollEntries(life, room.seat, 2000);
    life.onEnd(() => practice.close());
    life.on(
      room,
      "status",
      whenChanged(
        () => [room.status.scenario],
        () => room.status.scenario.play?.rules && work.recheck(),
      ),
    );

    const ifSound = async (/** @type {() => Promise<unknown>} */ act) => {
      const isSound = await attempt(work.check());
      if (isSound) return attempt(act());
      if (isSound === false)
        afterDrawing(() => life.element.querySelector(".fault")?.scrollIntoView({ block: "center" }));
    };
    const enter = async () => {
      work.keep();
      await player.enter(work.entry);
      entries.refresh();
      toast(t("Your rules are in the game."));
      leave();
    };

    const editor = (/** @type {boolean} */ isEntered) => {
      const { scenario } = room.status;
      const entered = entries.value?.find(({ id }) => id === room.participant?.id);
      const tried = practice.tried ?? (isEntered ? entered : undefined);
      const species = scenario.play?.species ?? [];
      return [
        h("div", { class: "heading" }, h("h2", {}, t("Your rules")), modeSwitch(work)),
        note(t("Each boid of yours follows the first rule that holds.")),
        species.length > 1 &&
          labeled(
            t("Species"),
            select(namedChoices(species), work.species, (name) => work.replace(work.startingDraft(name))),
          ),
        choicesOf(room, work.species).map(traitSlider),
        work.draft.text === undefined ? sentenceEditor(work, tried) : codeEditor(work, tried),
        work.isUnkept && h("p", { class: "doubt" }, t("This browser does not keep your work. Save it as a file.")),
        h(
          "div",
          {},
          work.draft.text === undefined && fold(t("As if-and-else code"), () => codeListing(work.draft.rules)),
          earlierTries(work),
        ),
        files(work),
      ];
    };

    return () => {
      const { round } = room.status;
      const entered = entries.value?.find(({ id }) => id === room.participant?.id);
      const isEntered = areSame(entered?.rules, work.draft.rules) && !work.syntaxMistake;
      const isFixed = Boolean(entered) && round?.over === false;
      const { follower } = practice;
      const isAsking = follower && (follower.id ?? follower.goneId) !== null;
      const standing = isEntered
        ? t("These rules are in the game.")
        : isFixed
          ? t("A round is under way. You can enter these when it is over.")
          : entered && t("The game has your earlier rules.");
      return h(
        "div",
        { class: practice.room ? "workshop practicing" : "workshop" },
        practice.room
          ? practiceWorld({ key: practice.room.name, practice, room: practice.room })
          : h(
              "div",
              { class: "practice waiting" },
              h("p", {}, served(room.status.description)),
              note(t("Press Try to see your boids in a world of your own.")),
            ),
        h("div", { class: "bench group", hidden: isAsking }, editor(isEntered)),
        isAsking && h("div", { class: "bench" }, inspector(follower)),
        h(
          "div",
          { class: "workshop-actions" },
          h("p", { class: "note", role: "status" }, player.barred ?? standing),
          !player.barred && [
            form(() => ifSound(() => practice.start()), submitButton("play", t("Try"), { class: "button main grow" })),
            form(
              () => (isFixed && !isEntered ? toast(String(standing)) : ifSound(enter)),
              submitButton("flag", t("Enter the game"), {
                class: "button grow",
                "aria-disabled": isFixed && !isEntered,
              }),
            ),
          ],
        ),
      );
    };
  },
);

/** @type {(player: Player, leave: () => void) => ReturnType<typeof bench>} */
export function workshop(player, leave) {
  const { saved_as, scenario_name } = player.room.status;
  const game = saved_as ?? scenario_name;
  return bench({ key: game, player, game, leave });
}
