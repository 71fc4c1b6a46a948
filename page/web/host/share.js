// Handing a world out: as a link, as a line for a course page, or as a file.

import { asRefusal, exchange } from "../net/api.js";
import { backend } from "../net/backend.js";
import { Throttle } from "../net/pacing.js";
import { recall, remember } from "../net/storage.js";
import { openDialog } from "../ui/dialog.js";
import { saveFile } from "../ui/download.js";
import { FaultLine } from "../ui/fault-line.js";
import { plain } from "../ui/refusals.js";
import { t } from "../ui/text.js";
import { toast } from "../ui/toast.js";
import { component, h, redraw } from "../ui/view.js";
import { bound, button, fold, form, labeled, note, row, submitButton, toggle } from "../ui/widgets.js";
import { titleOf } from "../ui/words.js";

/** @import { Refusal } from "../net/api.js" */
/** @import { Room } from "../net/room.js" */
/** @import { FieldEvent } from "../ui/widgets.js" */

/** Characters. Mail programs and learning platforms may cut a longer link. */
const LONGEST_LINK = 8000;
const LONGEST_QUESTION = 500;
/** Where the blank page holds its world. */
const PLACE = /(<meta name="flockd-world" content=")[^"]*/;

/**
 * The address of a site's front page, from one that someone has typed or pasted. It is empty if that is none.
 * @param {string} text
 */
function siteAt(text) {
  try {
    const { protocol, origin, pathname } = new URL(text.includes("://") ? text : `https://${text.trim()}`);
    return protocol.startsWith("http") ? origin + pathname : "";
  } catch {
    return "";
  }
}

/** @type {(address: string, title: string) => string} */
function frameFor(address, title) {
  const frame = document.createElement("iframe");
  const attributes = { src: address, title, width: "100%", height: "600", loading: "lazy", allow: "fullscreen" };
  for (const [name, value] of Object.entries(attributes)) frame.setAttribute(name, value);
  return frame.outerHTML;
}

/** @type {(label: string, text: string, action: string, isMain?: boolean) => ReturnType<typeof row>} */
function copyable(label, text, action, isMain) {
  const select = (/** @type {FieldEvent} */ { target }) => target.select();
  /** @param {MouseEvent} event */
  const copy = async ({ currentTarget }) => {
    /** @type {Element} */ (currentTarget).parentElement?.querySelector("input")?.select();
    // Over plain HTTP, and in a frame, a page may not write to the clipboard.
    const isCopied = await navigator.clipboard?.writeText(text).then(
      () => true,
      () => false,
    );
    toast(isCopied ? t("Copied.") : t("It is selected. Copy it with Ctrl + C, or hold a finger on it."));
  };
  return row(
    labeled(label, h("input", { type: "text", readonly: true, value: text, onclick: select })),
    button(action, () => {}, { icon: "copy", class: isMain ? "button main" : "button", onclick: copy }),
  );
}

const sharing = component((_, /** @type {{ room: Room }} */ { room }) => {
  const isSite = backend.isLocal && !backend.isFile;
  const options = {
    question: backend.questions.get(room.status.scenario_name) ?? "",
    only_sliders: false,
    paused: false,
  };
  const fault = new FaultLine({ keepsText: true });
  let site = isSite ? location.href : (recall("site") ?? "");
  let world = "";
  const pack = async () => (await room.request("POST", "handout", options)).world;
  const packing = new Throttle(
    async () => {
      world = await pack();
      fault.clear();
      redraw();
    },
    (refusal) => {
      world = "";
      showFault(refusal);
    },
  );
  const showFault = (/** @type {Refusal} */ { reason, message }) => fault.show(plain(reason, message));
  const change = (/** @type {Partial<typeof options>} */ changes) => packing.push(Object.assign(options, changes));
  change({});

  const save = async () => {
    const [blank, world] = await Promise.all([exchange("GET", "flockd.html", { secret: room.key, base: "" }), pack()]);
    const page = new TextDecoder().decode(blank.bytes).replace(PLACE, (_, before) => before + world);
    saveFile(new Blob([page], { type: "text/html" }), `${titleOf(room.status)}.html`);
  };

  const links = () => {
    const address = `${siteAt(site)}#world=${world}`;
    if (address.length > LONGEST_LINK) return note(t("This world is too large for a link. Share it as a file."));
    const typed = (/** @type {FieldEvent} */ { target }) => {
      site = target.value;
      remember("site", site);
    };
    return [
      !isSite && [
        labeled(t("Address of a flockd site"), bound({ site }, "site", { inputmode: "url", oninput: typed })),
        !siteAt(site) && note(t("A link needs a site that is on the web. A web page needs none.")),
      ],
      siteAt(site) &&
        world && [
          copyable(t("Link"), address, t("Copy the link"), true),
          fold(t("Put it into a course page"), () =>
            copyable(t("Line of HTML"), frameFor(address, titleOf(room.status)), t("Copy the line")),
          ),
        ],
    ];
  };

  return () => {
    const asked = (/** @type {FieldEvent} */ { target }) => change({ question: target.value });
    const box = bound(options, "question", { rows: 2, type: null, maxlength: LONGEST_QUESTION, oninput: asked });
    return h(
      "div",
      { class: "group" },
      note(t("Everyone gets this world from its start, with the same seed. Nothing is uploaded.")),
      labeled(t("A question to show with it"), { ...box, tag: "textarea" }),
      toggle(t("Show only the sliders and charts"), options.only_sliders, (on) => change({ only_sliders: on })),
      toggle(t("Open it paused"), options.paused, (on) => change({ paused: on })),
      links(),
      form(
        () => save().catch((error) => showFault(asRefusal(error))),
        submitButton("download", t("Save as a web page")),
      ),
      fault.view(),
    );
  };
});

/** @param {Room} room */
export const openSharing = (room) => openDialog(t("Share this world"), () => sharing({ room }), "details");
