// Line icons on a 24 by 24 grid.

import { h } from "./view.js";

/** @type {(x: number, y: number, radius: number) => string} */
const ring = (x, y, radius) =>
  `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;

const PATHS = {
  predator: "M20 4 15 21 12.5 11.5 3 9Z",
  fly: "M3 13 21 4 14 21l-2.5-6.5ZM11.5 14.5 21 4",
  flag: "M6 21V4M6 5h12l-3 4 3 4H6",
  food: `${ring(12, 12, 3)}M12 4a8 8 0 1 1-8 8`,
  why: `${ring(12, 12, 9)}M9.3 9.5a2.7 2.7 0 1 1 4.2 2.3q-1.5.9-1.5 2M12 16.8v.1`,
  obstacle: `${ring(12, 12, 8.5)}${ring(10.5, 10.5, 4)}`,
  wall: "M3 6h18v12H3ZM3 12h18M9 6v6M15 12v6",
  erase: "M5 7h14M9 7V4h6v3M7 7l1 13h8l1-13",
  play: "M7 4.5v15L19.5 12Z",
  pause: "M8 5v14M16 5v14",
  step: "M5 5v14l10-7ZM19 5v14",
  reset: "M4 4v5h5M4.5 9A8 8 0 1 1 4 13",
  undo: "M9 5 4 10l5 5M4 10h10.5a5 5 0 0 1 0 10H11",
  target: `${ring(12, 12, 6)}M12 2v6M12 16v6M2 12h6M16 12h6`,
  tune: `M4 7h7M17 7h3M4 17h3M13 17h7${ring(14, 7, 2.5)}${ring(10, 17, 2.5)}`,
  chart: "M4 4v16h16M8 15l4-6 3 3 5-6",
  eye: `M2 12q10-14 20 0-10 14-20 0${ring(12, 12, 2.5)}`,
  people: `${ring(9, 8, 3.5)}M2.5 20a6.5 6 0 0 1 13 0M16 5a3.2 3.2 0 0 1 0 6.2M18 14.5q3.5 1.5 3.5 5.5`,
  history: `${ring(12, 12, 9)}M12 7v5l3.5 2`,
  qr: "M4 4h6v6H4ZM14 4h6v6h-6ZM4 14h6v6H4ZM14 14h2v2M20 14v.1M14 20h.1M18 18h2v2h-2Z",
  screen: "M3 4h18v12H3ZM8 20h8M12 16v4",
  phone: "M7 3h10v18H7ZM11 17.5h2",
  expand: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  fit: `${ring(10.5, 10.5, 6.5)}M15.5 15.5 21 21M7.5 10.5h6`,
  grid: "M4 4h6v6H4ZM14 4h6v6h-6ZM4 14h6v6H4ZM14 14h6v6h-6Z",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  close: "M6 6l12 12M18 6 6 18",
  up: "M6 15l6-6 6 6",
  next: "M4 12h15M13 6l6 6-6 6",
  down: "M6 9l6 6 6-6",
  download: "M12 4v11M7 10.5l5 5 5-5M5 20h14",
  upload: "M12 16V5M7 9.5l5-5 5 5M5 20h14",
  bookmark: "M7 4h10v16l-5-4-5 4Z",
  fork: "M12 21v-8L6 8V3M12 13l6-5V3",
  spotlight: `${ring(12, 12, 4)}M12 2v3M12 19v3M2 12h3M19 12h3M5 5l2 2M17 17l2 2M5 19l2-2M17 7l2-2`,
  picture: `M3 5h18v14H3ZM3 16l5-5 5 5 3-3 5 5${ring(16, 9, 1)}`,
  lab: "M9 3h6M10 3v6l-5.2 9.5a1.7 1.7 0 0 0 1.5 2.5h11.4a1.7 1.7 0 0 0 1.5-2.5L14 9V3M7 15h10",
  power: "M12 3v9M7.5 6.2a8 8 0 1 0 9 0",
  redo: "M15 5l5 5-5 5M20 10H9.5a5 5 0 0 0 0 10H13",
  back: "M20 12H5M11 6l-6 6 6 6",
  move: "M12 3v18M3 12h18M9 6l3-3 3 3M9 18l3 3 3-3M6 9l-3 3 3 3M18 9l3 3-3 3",
  pencil: "M4 20l1-5L16 4l4 4L9 19ZM14 6l4 4",
  brush: "M20 4 10.5 13.5M10 13q3 2 1 5t-7 2q2-1 2-4t4-3",
  copy: "M9 9h11v11H9ZM5 15H4V4h11v1",
  leave: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
  lock: "M6 11h12v9H6ZM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  settings: `${ring(12, 12, 2.5)}M10 3h4l.6 2.6 1.6 1 2.6-.8 2 3.4-2 1.9v1.8l2 1.9-2 3.4-2.6-.8-1.6 1L14 21h-4l-.6-2.6-1.6-1-2.6.8-2-3.4 2-1.9v-1.8l-2-1.9 2-3.4 2.6.8 1.6-1Z`,
  share: `${ring(6, 12, 2.5)}${ring(18, 5.5, 2.5)}${ring(18, 18.5, 2.5)}M8.2 10.8l7.6-4.1M8.2 13.2l7.6 4.1`,
  code: "M8 7l-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14",
  yes: "M5 12.5l4.5 4.5L19 7.5",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export const icon = (name) =>
  h("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: PATHS[name] }));
