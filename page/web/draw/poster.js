// Charts as a picture to download.

import { t } from "../ui/text.js";
import { THEMES } from "./palette.js";
import { drawPlot, MARGIN } from "./plot.js";

/** @import { Plot } from "./plot-types.js" */

/**
 * Several plots as one picture for a report: on white, each with its title and key.
 * @param {string} heading
 * @param {Plot[]} plots in the light theme's colors
 * @param {string} font
 */
export function poster(heading, plots, font) {
  const width = 720;
  const height = 170;
  const ratio = 2;
  const margin = 24;
  const keyRow = 18;
  const keyHeight = (/** @type {Plot} */ plot) => Math.ceil(plot.lines.length / 3) * keyRow;
  const canvas = document.createElement("canvas");
  canvas.width = (width + 2 * margin) * ratio;
  canvas.height = plots.reduce((sum, plot) => sum + height + 44 + keyHeight(plot), 64 + margin) * ratio;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  /** @type {(text: string, style: string, x: number, y: number) => void} */
  const write = (text, style, x, y) => {
    Object.assign(pen, {
      font: `${style} ${font}`,
      fillStyle: THEMES.light.ink,
      textAlign: "left",
      textBaseline: "middle",
    });
    pen.fillText(text, x, y);
  };
  pen.fillStyle = "#ffffff";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.setTransform(ratio, 0, 0, ratio, margin * ratio, margin * ratio);
  write(heading, "600 17px", 0, 8);
  write(
    `${t("Time is in minutes and seconds of the world.")} ${t("Triangles mark changes. Among many, students’ changes are dots.")}`,
    "12px",
    0,
    30,
  );
  pen.translate(0, 56);
  for (const plot of plots) {
    write(plot.title, "600 14px", 0, 8);
    pen.translate(0, 22);
    drawPlot(pen, plot, { width, height, theme: "light", font });
    plot.lines.forEach(({ name, color, dash, reading }, index) => {
      const [x, y] = [MARGIN.left + (index % 3) * 220, height + 12 + Math.floor(index / 3) * keyRow];
      pen.strokeStyle = color;
      pen.setLineDash(dash);
      pen.stroke(new Path2D(`M${x} ${y}h26`));
      write(plot.kind === "time" && plot.realTimes ? `${name} ${reading}` : name, "12px", x + 32, y);
    });
    pen.translate(0, height + 22 + keyHeight(plot));
  }
  return canvas;
}
