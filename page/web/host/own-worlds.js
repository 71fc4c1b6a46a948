// The host's own worlds, as the library keeps them.

import { exchange, request } from "../net/api.js";
import { confirm, openDialog } from "../ui/dialog.js";
import { download } from "../ui/download.js";
import { FaultLine } from "../ui/fault-line.js";
import { served, t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { component, h } from "../ui/view.js";
import { bound, form, iconButton, labeled, submitButton } from "../ui/widgets.js";
import { freeName } from "../ui/words.js";

/** @import { Room } from "../net/room.js" */
/** @import { LibraryEntry } from "../net/types.js" */
/** @import { Life } from "../ui/view.js" */

/** The most characters in a world's name, with room for a number, and in its title. */
const LONGEST = { stem: 56, title: 64 };

/** @param {string} name */
const pathOf = (name) => `library/${encodeURIComponent(name)}`;

/** @type {(room: Room) => Promise<LibraryEntry[]>} */
export const ownWorlds = async ({ key }) => (await request("GET", "library", { secret: key })).worlds;

/**
 * Keeps a scenario as one more world, and gives its name.
 * @param {Room} room
 * @param {string} wanted what to make the name of
 * @param {object} scenario its JSON, or a file
 */
export async function addWorld(room, wanted, scenario) {
  const [own, builtIn] = await Promise.all([ownWorlds(room), request("GET", "scenarios")]);
  const taken = [...own, ...builtIn].map(({ name }) => name);
  const stem = [...(wanted.match(/[\p{L}\p{N}_-]+/gu) ?? ["world"]).join("_")].slice(0, LONGEST.stem).join("");
  const name = freeName(stem, taken);
  await request("PUT", pathOf(name), { secret: room.key, body: scenario });
  return name;
}

/** The picture needs the host's key, which an image's address cannot carry. It is fetched once it is in view. */
export const worldPicture = component(
  (/** @type {Life} */ life, /** @type {{ room: Room, name: string }} */ { room, name }) => {
    let src = "";
    life.poll(3000, async () => {
      if (src || life.element.getBoundingClientRect().top > 2 * innerHeight) return;
      const { bytes } = await exchange("GET", `${pathOf(name)}/picture.png`, { secret: room.key });
      src = URL.createObjectURL(new Blob([bytes], { type: "image/png" }));
    });
    life.onEnd(() => URL.revokeObjectURL(src));
    return () => h("img", { src: src || null, alt: "", width: 400, height: 250 });
  },
);

/**
 * The fields for a world's title and description.
 * @param {{ title: string, description: string }} state
 */
const detailFields = (state) => [
  labeled(t("Title"), bound(state, "title", { required: true, maxlength: LONGEST.title })),
  labeled(t("Description"), { ...bound(state, "description", { rows: 3, type: null }), tag: "textarea" }),
];

/** @type {(room: Room, world: LibraryEntry, changed: () => void) => void} */
function editDetails(room, { name, title, description }, changed) {
  const state = { title, description };
  const fault = new FaultLine({ keepsText: true });
  const save = async () => {
    const patch = { title: state.title.trim(), description: state.description.trim() };
    // The room that has this world open saves it, and would else write the old words back.
    if (room.status.saved_as === name) return room.command({ type: "patch", patch });
    const secret = room.key;
    return request("PUT", pathOf(name), {
      secret,
      body: { ...(await request("GET", pathOf(name), { secret })), ...patch },
    });
  };
  openDialog(
    t("Title and description"),
    (close) => {
      const submit = async () => (await fault.attempt(save())) && [close(), changed()];
      return [
        form(submit, detailFields(state), submitButton("yes", t("Save"), { class: "button main" })),
        fault.view(),
      ];
    },
    "details",
  );
}

/**
 * The buttons on a world's card.
 * @param {Room} room
 * @param {LibraryEntry} world
 * @param {() => void} changed
 */
export function worldActions(room, world, changed) {
  const { name } = world;
  const [title, secret] = [served(world.title), room.key];
  const copy = async () => {
    const copied = [...t("{title} (copy)", { title })].slice(0, LONGEST.title).join("");
    await addWorld(room, name, { ...(await request("GET", pathOf(name), { secret })), title: copied });
  };
  const remove = () =>
    confirm(
      {
        question: t("Delete {title}?", { title }),
        yes: t("Delete the world"),
        act: () => attempt(request("DELETE", pathOf(name), { secret })).then(changed),
      },
      t("This cannot be undone. Download it first to keep it as a file."),
    );
  return [
    iconButton("pencil", t("Rename {title}", { title }), () => editDetails(room, world, changed)),
    iconButton("copy", t("Copy {title}", { title }), () => attempt(copy()).then(changed)),
    iconButton("download", t("Download {title}", { title }), () => download(`${pathOf(name)}?format=toml`, secret)),
    iconButton("erase", t("Delete {title}", { title }), remove),
  ];
}
