// The host's own worlds and the built-in scenarios, as pictures to choose from. docs/remake.sh draws the built-in ones.

import { asRefusal } from "../net/api.js";
import { backend } from "../net/backend.js";
import { showToClass } from "../room/showing.js";
import { openDialog } from "../ui/dialog.js";
import { FaultLine } from "../ui/fault-line.js";
import { icon } from "../ui/icons.js";
import { inWords, isMistake } from "../ui/refusals.js";
import { LANGUAGE, served, t } from "../ui/text.js";
import { attempt, notesOf, toast, toastRefusal } from "../ui/toast.js";
import { component, h } from "../ui/view.js";
import { button, fileButton, note, row } from "../ui/widgets.js";
import { dated, titleOf } from "../ui/words.js";
import { BEGIN_PAUSED, lessons } from "./lessons.js";
import { addWorld, ownWorlds, worldActions, worldPicture } from "./own-worlds.js";

/** @import { Room } from "../net/room.js" */
/** @import { Command, LibraryEntry } from "../net/types.js" */
/** @import { Children, Life, View } from "../ui/view.js" */

/**
 * @typedef {object} Choosing
 * @property {Room} room
 * @property {(isNew: boolean) => unknown} chosen told once a world is loaded, and whether it is a new and empty one
 * @property {boolean} isFirstVisit
 */

/** The first bytes of a recording. */
const RECORDING_MARK = "FLKR";

/**
 * Opens a scenario or a recording, whatever the file is called. A scenario joins the host's worlds, if they have room for it.
 * @param {Room} room
 * @param {File} file
 */
async function upload(room, file) {
  if ((await file.slice(0, RECORDING_MARK.length).text()) === RECORDING_MARK)
    return room.request("PUT", "recording", file);
  const stem = file.name.replace(/(?!^)\.[^.]*$/, "");
  const name = await addWorld(room, stem, file).catch((error) => asRefusal(error) && null);
  return room.request(
    "PUT",
    `scenario?${new URLSearchParams({ name: name ?? [...stem].slice(0, 64).join("").trim() })}`,
    file,
  );
}

const gallery = component(
  (/** @type {Life} */ life, /** @type {Choosing & { close: () => void }} */ { room, chosen, isFirstVisit, close }) => {
    const own = life.poll(5000, () => ownWorlds(room));
    const fault = new FaultLine({ keepsText: true });
    const advice = isFirstVisit
      ? t("Next, press Invite to let the class join.")
      : t("Undo brings back the world as it was.");

    /** @type {(command: Command, title: string) => Promise<unknown>} */
    const load = async (command, title) => {
      close();
      const isNew = title === "";
      if ("scenario" in command && BEGIN_PAUSED.includes(String(command.scenario)))
        await attempt(room.command({ type: "pause" }));
      if (!(await attempt(room.command(command)))) return;
      await attempt(showToClass(room, {}));
      if (!isNew) toast(`${t("Switched to {title}.", { title })} ${advice}`);
      chosen(isNew);
    };
    const open = async (/** @type {File[]} */ [file]) => {
      fault.clear();
      try {
        toast([t("Opened {name}.", { name: file.name }), ...notesOf(await upload(room, file)), advice].join(" "));
        close();
        await attempt(showToClass(room, {}));
        chosen(false);
      } catch (error) {
        if (!isMistake(error)) return toastRefusal(error);
        // The server's own message quotes the file's lines and keys.
        const quote = h("code", { lang: "en" }, asRefusal(error).message);
        fault.show(t("{name} was not opened.", { name: file.name }), LANGUAGE !== "en" && ` ${inWords(error)}`, quote);
      }
    };

    /** @type {(name: string, title: string, picture: View, about: Children, actions?: Children) => View} */
    const card = (name, title, picture, about, actions) => {
      const isCurrent = !isFirstVisit && name === (room.status.saved_as ?? room.status.scenario_name);
      const onclick = () => load({ type: "load", scenario: name }, title);
      return h(
        "li",
        { key: name, class: isCurrent && "current" },
        h(
          "button",
          { type: "button", "aria-current": isCurrent || null, onclick },
          picture,
          h("strong", {}, title),
          h("span", {}, about),
        ),
        actions && h("div", { class: "actions" }, actions),
      );
    };
    /** @param {LibraryEntry} world */
    const ownCard = (world) => {
      const { name, title, description, saved } = world;
      const about = [h("time", {}, dated(saved)), served(description)];
      return card(
        name,
        served(title),
        worldPicture({ key: saved, room, name }),
        about,
        worldActions(room, world, own.refresh),
      );
    };
    const builtInCard = (/** @type {[string, string]} */ [name, lesson]) =>
      card(
        name,
        titleOf({ scenario_name: name }),
        h("img", { src: `scenarios/${name}.png`, alt: "", width: 400, height: 250, loading: "lazy" }),
        lesson,
      );
    /** @type {(subject: string, cards: Children) => View} */
    const shelf = (subject, cards) =>
      h("section", { key: subject, class: "shelf" }, h("h3", {}, subject), h("ul", { class: "gallery" }, cards));
    const jump = (/** @type {string} */ subject) =>
      [...life.element.querySelectorAll("h3")].find(({ textContent }) => textContent === subject)?.scrollIntoView();
    const begin = () =>
      load({ type: "load", scenario: { title: t("My world"), world: { width: 1000, height: 700 }, species: {} } }, "");
    const blank = h(
      "li",
      { class: "blank" },
      h(
        "button",
        { type: "button", onclick: begin },
        icon("plus"),
        h("strong", {}, t("New world")),
        h("span", {}, t("Start with nothing, and add your own species.")),
      ),
    );

    /** The card for a new world is on the first. @param {LibraryEntry[]} worlds */
    const shelves = (worlds) => {
      const all = (backend.isFile ? [] : lessons()).map(([subject, about]) => ({
        subject,
        cards: Object.entries(about).map(builtInCard),
      }));
      if (worlds.length > 0 || backend.isFile) all.unshift({ subject: t("Your worlds"), cards: worlds.map(ownCard) });
      return [
        h(
          "nav",
          { class: "row subjects", "aria-label": t("Subjects") },
          all.slice(1).map(({ subject }) => button(subject, () => jump(subject))),
        ),
        all.map(({ subject, cards }, index) => shelf(subject, [index === 0 && blank, cards])),
      ];
    };

    return () =>
      h(
        "div",
        { class: "group" },
        row(
          note(t("Each bird, or boid, follows a few simple rules. You can switch at any time.")),
          fileButton(t("Open a scenario or a recording"), open, { accept: ".toml,.json,.flock" }),
        ),
        fault.view(),
        backend.isLocal &&
          Boolean(own.value?.length) &&
          note(t("Your worlds are kept in this browser only. Download those that you need.")),
        own.value && shelves(own.value),
      );
  },
);

/** @param {Choosing} choosing */
export function openGallery(choosing) {
  const title = choosing.isFirstVisit ? t("Welcome to flockd. Choose a scenario") : t("Choose a scenario");
  openDialog(title, (close) => gallery({ ...choosing, close }), "wide");
}
