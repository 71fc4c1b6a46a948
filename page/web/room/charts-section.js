// The charts with their choice of species, their downloads and the list of changes.

import { poster } from "../draw/poster.js";
import { backend } from "../net/backend.js";
import { download, saveFile } from "../ui/download.js";
import { t } from "../ui/text.js";
import { attempt } from "../ui/toast.js";
import { component } from "../ui/view.js";
import { button, eventItem, eventList, fold, labeled, note, row, section, select } from "../ui/widgets.js";
import { listed, namedChoices, titleOf } from "../ui/words.js";
import { latestChanges, mergedChanges } from "./changes.js";
import { historiesOf, liveCharts } from "./charts.js";
import { Plots } from "./plots.js";
import { flockOf } from "./scenario.js";
import { RealAnimals } from "./tracks.js";

/** @import { Room } from "../net/room.js" */

export const chartsSection = component((_, /** @type {{ rooms: Room[], isBrief?: boolean }} */ { rooms, isBrief }) => {
  const [room] = rooms;
  const histories = historiesOf(rooms);
  let wanted = "";
  const names = () => Object.keys(room.status.scenario.species);
  const species = () => (names().includes(wanted) ? wanted : flockOf(room.status.scenario));
  const real = new RealAnimals(room, species);
  const choose = (/** @type {string} */ name) => {
    wanted = name;
    return real.measure();
  };

  const savePicture = async () => {
    if (!(await attempt(Promise.all(histories.map((history) => history.refresh()))))) return;
    const names = rooms.map(({ name }) => name);
    const about = { rooms: listed(names), title: titleOf(room.status), seed: String(room.status.seed) };
    const plots = new Plots(histories, species(), "light", real.tracks).list(Infinity);
    const picture = poster(
      t("{rooms}: {title}, seed {seed}", about),
      plots,
      getComputedStyle(document.body).fontFamily,
    );
    picture.toBlob((blob) => blob && saveFile(blob, `${names.join("-")}-charts.png`));
  };
  /** @param {Room} one */
  const table = ({ name, path, secret }) =>
    button(
      rooms.length > 1 ? t("CSV of {name}", { name }) : "CSV",
      () => download(`${path}/metrics.csv`, secret, `${name}-metrics.csv`),
      { icon: "download" },
    );

  return () =>
    section(
      row(
        labeled(t("Species"), select(namedChoices(names()), species(), choose)),
        rooms.map(table),
        button("PNG", savePicture, { icon: "download" }),
      ),
      room.isHost && !isBrief && rooms.length === 1 && fold(t("Compare with real animals"), () => real.view()),
      liveCharts({ histories, species: species(), tracks: real.tracks }),
      rooms.length > 1 && note(t("Where a chart is shaded, the two rooms had not yet forked.")),
      note(
        backend.isLocal
          ? t("Triangles mark changes.")
          : t("Triangles mark changes. Among many, students’ changes are dots."),
      ),
      !isBrief && eventList(latestChanges(mergedChanges(histories)).map(eventItem)),
    );
});
