// The layer with few marks, in SVG: borders, ellipses, means and the two axes.
import { css, element, extent } from "./plane.js";

/**
 * The group with the largest posterior at a grid node, as an index into `regions.groups`.
 * @param {Regions} regions
 * @param {number} node
 */
function winner({ groups, logPosteriors }, node) {
  const first = node * groups.length;
  let best = 0;
  for (let k = 1; k < groups.length; k++) {
    if (logPosteriors[first + k] > logPosteriors[first + best]) best = k;
  }
  return best;
}

/**
 * Marching squares: a border crosses a grid edge where its ends' winners have equal posteriors.
 * @param {Regions} regions
 * @returns {string} SVG path data.
 */
function borders(regions) {
  const { groups, side, logPosteriors } = regions;
  const winners = new Uint8Array(side * side).map((_, node) => winner(regions, node));
  const step = extent / (side - 1);
  /** @type {(a: number, b: number) => string} */
  const crossing = (a, b) => {
    /** @param {number} node */
    const lead = (node) =>
      logPosteriors[node * groups.length + winners[a]] - logPosteriors[node * groups.length + winners[b]];
    const t = lead(a) / (lead(a) - lead(b));
    const x = (a % side) * (1 - t) + (b % side) * t;
    const y = Math.floor(a / side) * (1 - t) + Math.floor(b / side) * t;
    return `${(x * step).toFixed(3)} ${(y * step).toFixed(3)}`;
  };

  let path = "";
  for (let node = 0; node < side * (side - 1); node++) {
    const own = winners[node];
    if (node % side === side - 1) continue;
    if (own === winners[node + 1] && own === winners[node + side] && own === winners[node + side + 1]) continue;
    const corners = [node, node + 1, node + side + 1, node + side, node];
    const ends = [0, 1, 2, 3].filter((i) => winners[corners[i]] !== winners[corners[i + 1]]);
    path += `M${ends.map((i) => crossing(corners[i], corners[i + 1])).join("L")}`;
  }
  return path;
}

/**
 * A class on one spot gets neither, since the cross would hide its mark.
 * @param {ClassShape} shape
 */
function ellipseAndMean({ x, y, group, major, minor, angle, hasSpread }) {
  if (!hasSpread) return "";
  const cross = "M-.11-.11l.22.22m0-.22l-.22.22";
  return `<g transform="translate(${x} ${y})" data-group="${group}">
    <ellipse rx="${major}" ry="${minor}" transform="rotate(${(angle * 180) / Math.PI})" stroke="${css(group)}"/>
    <path class="mean halo" d="${cross}"/><path class="mean" d="${cross}"/></g>`;
}

/**
 * @param {string} id
 * @param {Axis | undefined} axis
 */
function drawAxis(id, axis) {
  const line = element(id);
  line.toggleAttribute("hidden", !axis);
  if (!axis) return;
  const [dx, dy] = [1.5 * extent * axis.dx, 1.5 * extent * axis.dy];
  const ends = { x1: axis.x - dx, y1: axis.y - dy, x2: axis.x + dx, y2: axis.y + dy };
  for (const [name, value] of Object.entries(ends)) line.setAttribute(name, String(value));
}

/** @param {Scene} scene */
export function drawOverlay(scene) {
  element("borders").setAttribute("d", scene.regions ? borders(scene.regions) : "");
  element("shapes").innerHTML = scene.shapes.map(ellipseAndMean).join("");
  drawAxis("lda-axis", scene.lda);
  drawAxis("pca-axis", scene.pca);
}
