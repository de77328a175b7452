// The layer with many marks: regions, projections and points.
import { colors, css, element, extent } from "./plane.js";

const canvas = /** @type {HTMLCanvasElement} */ (element("points"));
const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
const shading = document.createElement("canvas");

/** Beyond this many points, lines to the axis would hide them, so only their feet are drawn. */
const mostProjectionLines = 500;

/**
 * Mixes the groups' colors by their posteriors, and fades to white where the model is unsure.
 * @param {Regions} regions
 */
function drawRegions({ groups, side, logPosteriors }) {
  const image = new ImageData(side, side);
  for (let node = 0; node < side * side; node++) {
    let [red, green, blue, surest] = [0, 0, 0, 0];
    for (let k = 0; k < groups.length; k++) {
      const posterior = Math.exp(logPosteriors[node * groups.length + k]);
      const color = colors[groups[k]];
      red += posterior * color[0];
      green += posterior * color[1];
      blue += posterior * color[2];
      surest = Math.max(surest, posterior);
    }
    image.data[4 * node] = red;
    image.data[4 * node + 1] = green;
    image.data[4 * node + 2] = blue;
    image.data[4 * node + 3] = 38 * surest ** 2;
  }
  shading.width = shading.height = side;
  shading.getContext("2d")?.putImageData(image, 0, 0);
  context.drawImage(shading, 0.5, 0.5, side - 1, side - 1, 0, 0, extent, extent);
}

/**
 * Each foot is a tick on the axis. Classes A and B keep to their own sides, so that neither covers the other.
 * @param {Point[]} points
 * @param {Axis} axis
 * @param {number} pixel
 */
function drawProjections(points, { x, y, dx, dy, scores }, pixel) {
  const reach = [[0, 9], [-9, 0], [-5, 5]];
  /** @type {(x1: number, y1: number, x2: number, y2: number, style: string) => void} */
  const line = (x1, y1, x2, y2, style) => {
    context.strokeStyle = style;
    context.beginPath();
    context.moveTo(x1, y1);
    context.lineTo(x2, y2);
    context.stroke();
  };
  const faint = colors.map((_, group) => css(group, 0.16));
  const strong = colors.map((_, group) => css(group, 0.8));
  const drawn = new Set();
  context.lineWidth = pixel;
  points.forEach((point, i) => {
    const [footX, footY] = [x + scores[i] * dx, y + scores[i] * dy];
    if (points.length <= mostProjectionLines) line(point.x, point.y, footX, footY, faint[point.group]);
    const spot = Math.round(scores[i] / pixel) * colors.length + point.group;
    if (drawn.has(spot)) return;
    drawn.add(spot);
    const [from, to] = reach[point.group].map((length) => length * pixel);
    line(footX - from * dy, footY + from * dx, footX - to * dy, footY + to * dx, strong[point.group]);
  });
}

/**
 * A circle, a triangle or a square, so that the classes differ in more than color.
 * @param {Point} point
 * @param {number} r
 */
function drawPoint({ x, y, group }, r) {
  if (group === 2) return context.fillRect(x - 0.9 * r, y - 0.9 * r, 1.8 * r, 1.8 * r);
  context.beginPath();
  if (group === 0) {
    context.arc(x, y, r, 0, 2 * Math.PI);
  } else {
    context.moveTo(x, y + 1.35 * r);
    context.lineTo(x + 1.2 * r, y - 0.8 * r);
    context.lineTo(x - 1.2 * r, y - 0.8 * r);
  }
  context.fill();
}

/**
 * The fewer the points, the larger their marks.
 * @param {number} count
 * @param {number} pixel
 */
function markRadius(count, pixel) {
  if (count <= 30) return 5.5 * pixel;
  return Math.max(2.4 * pixel, count > mostProjectionLines ? 0.035 : 0.052);
}

/**
 * @param {Point[]} all
 * @param {Scene} scene
 * @param {Axis | undefined} axis The one to project onto.
 */
export function drawCanvas(all, { regions, outliers }, axis) {
  const leftOut = new Set(outliers);
  const points = all.filter((_, i) => !leftOut.has(i));
  const side = Math.round(canvas.clientWidth * devicePixelRatio);
  if (canvas.width !== side || canvas.height !== side) canvas.width = canvas.height = side;
  context.setTransform(side / extent, 0, 0, -side / extent, 0, side);
  context.clearRect(0, 0, extent, extent);
  const pixel = extent / canvas.clientWidth;

  if (regions) drawRegions(regions);
  if (axis) drawProjections(points, axis, pixel);
  const radius = markRadius(all.length, pixel);
  colors.forEach((_, group) => {
    context.fillStyle = css(group, 0.85);
    for (const point of all) if (point.group === group) drawPoint(point, radius);
  });
  context.strokeStyle = "#c1272d";
  context.lineWidth = 1.5 * pixel;
  for (const i of outliers) {
    context.beginPath();
    context.arc(all[i].x, all[i].y, radius + 4 * pixel, 0, 2 * Math.PI);
    context.stroke();
  }
}
