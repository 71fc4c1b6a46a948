// What is really on the screen.

import { drawn } from "./browser.js";

/** A screenshot in device pixels. `find` gives the window points, in CSS pixels, whose color passes a test. */
export async function screenshot(page, clip) {
  await drawn(page);
  const png = (await page.screenshot({ clip })).toString("base64");
  const { width, ratio, raw } = await page.evaluate(async (png) => {
    const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0))]));
    const pen = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
    pen.drawImage(bitmap, 0, 0);
    const reader = new FileReader();
    reader.readAsDataURL(new Blob([pen.getImageData(0, 0, bitmap.width, bitmap.height).data]));
    await new Promise((resolve) => reader.addEventListener("load", resolve));
    return { width: bitmap.width, ratio: devicePixelRatio, raw: reader.result.split(",")[1] };
  }, png);
  const data = Buffer.from(raw, "base64");
  const find = (passes) => {
    const points = [];
    for (let at = 0; at < data.length; at += 4) {
      if (!passes(data[at], data[at + 1], data[at + 2])) continue;
      const [column, row] = [(at / 4) % width, Math.floor(at / 4 / width)];
      points.push({ x: (clip?.x ?? 0) + (column + 0.5) / ratio, y: (clip?.y ?? 0) + (row + 0.5) / ratio });
    }
    return points;
  };
  return { data, find };
}

/** A screenshot of the square that reaches `reach` pixels around a window point. */
export const closeUp = (page, { x, y }, reach) =>
  screenshot(page, { x: Math.round(x - reach), y: Math.round(y - reach), width: 2 * reach, height: 2 * reach });

export const middleOf = (points) => ({
  x: points.reduce((sum, { x }) => sum + x, 0) / points.length,
  y: points.reduce((sum, { y }) => sum + y, 0) / points.length,
});

/** The test scenarios' boids and trails are magenta, which nothing else on the page is. */
export const isMagenta = (red, green, blue) => red > green + 25 && blue > green + 25;
export const isFood = (red, green, blue) => green > 180 && green > blue + 80 && green > red + 20;
