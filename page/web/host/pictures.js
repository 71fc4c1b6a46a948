// Starting a field from a picture or a word: by a drop on the page, or with a box and a button.

import { t } from "../ui/text.js";
import { attempt, toast } from "../ui/toast.js";
import { h } from "../ui/view.js";
import { fileButton, labeled, row, textBox, withFaultLine } from "../ui/widgets.js";
import { named } from "../ui/words.js";

/** @import { Room } from "../net/room.js" */
/** @import { View } from "../ui/view.js" */

/** The field that a world without a picture is given for one. */
const NEW_FIELD = "picture";

/**
 * The first field that has a picture or a text.
 * @param {Room} room
 */
export const pictureFieldOf = ({ status }) =>
  Object.entries(status.scenario.fields ?? {}).find(([, { pixels }]) => pixels)?.[0];

/** @type {(room: Room, field: string, file: File) => Promise<unknown>} */
const sendPicture = (room, field, file) =>
  room.request(
    "PUT",
    `fields/${encodeURIComponent(field)}/picture?${new URLSearchParams({ name: file.name.slice(-100) })}`,
    file,
  );

/** @type {(room: Room, field: string) => View} */
export const pictureControls = (room, field) =>
  withFaultLine((fault) => {
    const { text, picture } = room.status.scenario.fields?.[field] ?? {};
    // An empty box keeps what there is, since boids may take their color from it.
    const type = (/** @type {string} */ words) =>
      words.trim() !== "" && fault.attempt(room.set(`fields.${field}.text`, words));
    const choose = (/** @type {File[]} */ [file]) => fault.attempt(sendPicture(room, field, file));
    return h(
      "div",
      { class: "group" },
      labeled(t("Type a word"), textBox(text ?? "", type, { placeholder: picture, autocapitalize: "off" })),
      row(fileButton(t("Choose a picture"), choose, { accept: "image/jpeg,image/png" })),
    );
  }, field);

/** @param {Room} room */
export function listenForPictures(room) {
  const hasFiles = (/** @type {DragEvent} */ event) => event.dataTransfer?.types.includes("Files");
  addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  addEventListener("drop", async (event) => {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    const field = pictureFieldOf(room);
    if ((await attempt(sendPicture(room, field ?? NEW_FIELD, file))) && !field)
      toast(
        t("It is now the field “{name}”. To have a flock paint it, open Portrait under Scenarios and drop it there.", {
          name: named(NEW_FIELD),
        }),
      );
  });
}
