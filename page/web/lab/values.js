// A list of numbers as people type it, with decimal points or with decimal commas.

/**
 * Commas are decimal where something else parts the values and every comma stands between digits, once in its value.
 * So `1,5 2,8` and `1,5; 2,8` are two values, and `1,5,2,8` and `1, 5` are four and two.
 * @param {string} text
 */
export function readValues(text) {
  const parts = text.split(/,?[\s;]+/).filter(Boolean);
  const areDecimal =
    (parts.length > 1 || text.includes(";")) && parts.every((part) => /^[^,]*$|^-?\d+,\d+$/.test(part));
  return areDecimal
    ? parts.map((part) => part.replace(",", "."))
    : parts.flatMap((part) => part.split(",")).filter(Boolean);
}
