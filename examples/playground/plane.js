// What the canvas and the SVG above it share.

/** The side of the plane, in the units of the points. */
export const extent = 10;

/** Red, green and blue of each group, from Okabe and Ito's palette for color-blind readers. */
export const colors = [
  [0, 114, 178],
  [230, 159, 0],
  [0, 158, 115],
];

/**
 * @param {number} group
 * @param {number} [opacity]
 */
export const css = (group, opacity = 1) => `rgba(${colors[group]},${opacity})`;

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
