// Presses of a finger or a mouse, for the whole page: what is under one, and whether it is half of a double click.

/** A finger that comes down again this soon and this near is tapping twice. A mouse says so itself. */
const DOUBLE_TAP = { milliseconds: 350, pixels: 24 };
/** Milliseconds after a release in which its click may still come. */
const CLICK_MS = 100;

/** A select is not among them: its menu may swallow the release. */
const CONTROLS = "a, button, label, summary, input, textarea";

export const press = {
  /** Counts presses of pointers and keys, so that the steps of one drag can be told from the next drag. */
  number: 0,
  /** Whether the latest press was of a key. It is at first, since a Tab into the page is not seen. */
  isOfKey: true,
  /** The control that a pointer is on, until its click has come. @type {Element | null} */
  control: null,
  /** Whether it is the second press of a double click. */
  isRepeat: false,
  /** Whether it came down on the same thing as the press before. */
  isOnSameTarget: false,
  /** Called when `control` is let go. */
  ended: () => {},
};

/** @type {EventTarget | null} */
let lastTarget = null;
let lastRelease = { time: -Infinity, x: 0, y: 0 };
let isMouse = false;
let clickTimer = 0;
let lastDrag = { key: "", id: 0 };

/**
 * A number that is the same for all changes of one thing during one press, so that a drag is undone as a whole.
 * @param {string} subject
 */
export function dragOf(subject) {
  const key = `${press.number} ${subject}`;
  if (key !== lastDrag.key) lastDrag = { key, id: Math.floor(Math.random() * 2 ** 32) };
  return lastDrag.id;
}

/** @param {number} delay in milliseconds */
function endPressIn(delay) {
  clearTimeout(clickTimer);
  clickTimer = setTimeout(() => {
    if (press.control) press.ended();
    press.control = null;
  }, delay);
}

/** @type {<Type extends keyof WindowEventMap>(type: Type, listener: (event: WindowEventMap[Type]) => unknown) => void} */
const listenFirst = (type, listener) => addEventListener(type, listener, { capture: true });

listenFirst("keydown", ({ repeat }) => {
  press.isOfKey = true;
  if (!repeat) press.number++;
});

listenFirst("pointerdown", ({ button, target, pointerType, timeStamp, x, y }) => {
  clearTimeout(clickTimer);
  isMouse = pointerType === "mouse";
  press.number++;
  press.isOfKey = false;
  press.control = button === 0 && target instanceof Element ? target.closest(CONTROLS) : null;
  press.isRepeat =
    !isMouse &&
    timeStamp - lastRelease.time < DOUBLE_TAP.milliseconds &&
    Math.hypot(x - lastRelease.x, y - lastRelease.y) < DOUBLE_TAP.pixels;
  press.isOnSameTarget = (press.control ?? target) === lastTarget;
  lastTarget = press.control ?? target;
  if (!press.control) endPressIn(0);
});

listenFirst("mousedown", ({ detail }) => {
  if (isMouse) press.isRepeat = detail > 1;
});

listenFirst("pointerup", ({ timeStamp, x, y }) => {
  lastRelease = { time: timeStamp, x, y };
  endPressIn(CLICK_MS);
});

listenFirst("pointercancel", () => endPressIn(0));

// A double click acts once. Its second half would act again, or on whatever the first half put in that place.
// Switches and folds take both halves, as does a button that is marked `data-repeats`.
listenFirst("click", (event) => {
  const isFromPointer = event.isTrusted && event.detail > 0;
  if (!isFromPointer) return;
  endPressIn(0);
  const actsOnce = press.control?.matches(":is(a, button):not([data-repeats])");
  if (!press.isRepeat || (press.isOnSameTarget && !actsOnce)) return;
  event.preventDefault();
  event.stopPropagation();
});
