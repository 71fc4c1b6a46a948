// The page with no server: of the site, and of a saved web page. docs/sharing.md lists its addresses.

// biome-ignore-all assist/source/organizeImports: files.js must read the page before any other module draws on it
import { IS_FILE, readFile } from "./files.js";
import { Refusal } from "../net/api.js";
import { backend, meta } from "../net/backend.js";
import { loadMetrics } from "../net/metrics.js";
import { confirm } from "../ui/dialog.js";
import { showNotice } from "../ui/notice-page.js";
import { plain } from "../ui/refusals.js";
import { LANGUAGE, loadCatalog, t } from "../ui/text.js";
import { toast } from "../ui/toast.js";
import { button, linkButton } from "../ui/widgets.js";
import { capitalized, pathInWords } from "../ui/words.js";
import { showRoom } from "../views/room.js";
import { openDatabase } from "./database.js";
import { LocalServer } from "./local-server.js";
import { showSliders } from "./sliders-view.js";
import { showTrouble } from "./trouble.js";

/** @import { Program } from "./engine.js" */

/** The worker takes this for the host's. */
const KEY = "host";
/** The smallest module with a vector instruction: one function, which gives a vector of zeros. */
const VECTORS = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253, 17, 11];

const canRun = () =>
  "DecompressionStream" in window && "WebAssembly" in window && WebAssembly.validate(new Uint8Array(VECTORS));

/** Whatever follows `#` is taken for a link, so one that has lost its beginning is not passed over in silence. */
const handout = meta("world") || location.hash.replace(/^#(world(=|%3D))?/i, "") || (location.hash ? "." : undefined);
const scenario = new URLSearchParams(location.search).get("scenario") ?? undefined;
/** Each link has a workspace of its own, so it touches no other's work. Its end holds a checksum. */
const workspace = handout ? `world ${handout.length} ${handout.slice(-24)}` : scenario ? `scenario ${scenario}` : "";

/** @param {LocalServer} server */
function followVisibility(server) {
  let isInView = true;
  const tell = () => server.setSeen(isInView && !document.hidden);
  document.addEventListener("visibilitychange", tell);
  // A course page may have scrolled its frame away.
  new IntersectionObserver((changes) => {
    isInView = changes[changes.length - 1].isIntersecting;
    tell();
  }).observe(document.documentElement);
}

/** @type {(server: LocalServer, refusal: Refusal) => void} */
function showRefusal(server, { code, faults: [fault], reason, message }) {
  const act = () => server.workspace.clear().then(() => location.reload());
  const afresh = () =>
    confirm(
      { question: t("Start afresh?"), yes: t("Start afresh"), act },
      t("Its history and its experiments go. Your worlds stay."),
    );
  const action =
    code === "stopped"
      ? button(t("Start afresh"), afresh, { icon: "reset" })
      : !IS_FILE && linkButton("picture", t("See other worlds"), location.pathname);
  const why = [
    fault?.path && pathInWords(fault.path),
    fault ? plain(fault.reason, fault.message) : plain(reason, message),
  ];
  showNotice(t("This world cannot be opened"), capitalized(why.filter(Boolean).join(": ")), { action });
}

/**
 * The font comes after the code, since most worlds can start without it.
 * @param {WebAssembly.Module} module
 */
function withFont(module) {
  const load = async () => {
    const bytes = await readFile("font.ttf")
      .then((file) => file.arrayBuffer())
      .catch(() => new ArrayBuffer(0));
    program.loadedFont = new Uint8Array(bytes);
    return program.loadedFont;
  };
  /** @type {Program} */
  const program = { module, font: load() };
  return program;
}

async function start() {
  Object.assign(backend, { isLocal: true, isFile: IS_FILE, workspace, fetch: readFile });
  const compiled = readFile("engine.wasm", "application/wasm").then((file) => WebAssembly.compileStreaming(file));
  const [module, database] = await Promise.all([compiled, openDatabase(), loadCatalog()]);
  // A reload goes on where it was. A link that is opened again starts as its author set it.
  const resumes = workspace === "" || history.state?.workspace === workspace;
  const server = new LocalServer(withFont(module), database, workspace, { handout, scenario, resumes, paused: false });
  backend.fetch = (path, options) => (path.startsWith("api/") ? server.fetch(path, options) : readFile(path));
  showTrouble(server);
  followVisibility(server);
  const opened = await server.open().catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    showRefusal(server, error);
  });
  if (!opened) return;
  history.replaceState({ workspace }, "");
  backend.questions.set(opened.name, opened.options.question.trim());
  await loadMetrics();
  if (opened.is_slow) toast(t("This world is very slow to compute, so it waits for Resume."));
  if (opened.options.only_sliders) return showSliders("main", KEY);

  const followSaving = () => {
    if (backend.isSaving && server.unsaved === "refused")
      toast(t("This browser does not keep your work. Save it as a file."));
    backend.isSaving = !server.unsaved;
  };
  server.on("change", followSaving);
  if (opened.has_past && !opened.is_slow) toast(t("This is the start again. Undo goes back to where you left off."));
  followSaving();
  await showRoom("main", { key: KEY, joins: false });
}

// Another link to this page differs only after the `#`, which loads nothing.
addEventListener("hashchange", () => location.reload());

if (!canRun()) {
  // The catalogs are packed, which such a browser may not be able to undo. So the page itself has this text in each.
  const line = document.querySelector("main p");
  const english = t(
    "This browser cannot run flockd by itself. Update it, or use Safari 16.4, Chrome 91, Firefox 113 or anything newer.",
  );
  line?.replaceChildren(line.getAttribute(`data-${LANGUAGE}`) ?? english);
} else {
  start().then(
    // It keeps the site for use offline. A browser that refuses still runs the world.
    () => void (IS_FILE || navigator.serviceWorker?.register("offline.js").catch(() => {})),
    (error) => {
      showNotice(t("The page did not load"), t("Reload it to try again."));
      throw error;
    },
  );
}
