// The building and its roof's trace. Lengths come in micrometres; measured is first, and predicted second if at all.

import { $, element, table } from "./common.js";

const LAG_S = 0.3; // at most, behind the newest sample: they come ten times a second, and Wi-Fi is uneven
const OPEN_PAGE_S = 20; // of a run with no set end
const LEAST_UM = 1000; // so that noise does not fill a picture
const LINES = [
  { ink: "--measured", dash: [] },
  { ink: "--predicted", dash: [6, 4] },
];

let scene = null;
let first = 0; // the number of the first sample that is kept
let roof = [];
let poses = []; // of the newest samples
let reach = LEAST_UM;
let shown = 0; // the sample that is drawn, with a fraction
let drawnMs = 0;
let frame = 0;

const count = () => first + (roof[0]?.length ?? 0);
const pageLength = () => Math.ceil((scene.seconds ?? OPEN_PAGE_S) * scene.rate);
const ink = (name) => getComputedStyle(document.body).getPropertyValue(name);

export function beginScene(next) {
  scene = next;
  roof = [];
  poses = [];
  first = shown = 0;
  $("no-run").hidden = scene !== null;
  $("run").hidden = scene === null;
  $("run-title").textContent = scene?.title ?? "";
  $("peak").textContent = $("peak-meaning").textContent = "";
}

export function addSamples(samples) {
  if (!roof.length || samples.start !== count()) {
    first = samples.start;
    roof = samples.roof.map(() => []);
  }
  const stale = Math.max(0, roof[0].length - 2 * pageLength());
  first += stale;
  roof = roof.map((sway, kind) => sway.slice(stale).concat(samples.roof[kind]));
  const newest = samples.poses.map((levels, i) => ({ levels, table: samples.table[i] }));
  poses = poses.concat(newest).slice(-Math.ceil(scene.rate));
  reach = Math.max(LEAST_UM, samples.reach);
  $("peak").textContent = samples.headline?.words ?? "";
  $("peak-meaning").textContent = samples.headline?.text ?? "";
  $("model-key").hidden = roof.length < 2;
  redraw();
}

export function showStandings(standings) {
  $("standings").hidden = !standings;
  if (standings) $("standings").replaceChildren(element("h2", {}, standings.title), table(standings));
}

export function redraw() {
  frame ||= requestAnimationFrame(draw);
}

// The building moves through each block of samples by the clock.
function draw(nowMs) {
  frame = 0;
  if (!poses.length || $("watch").hidden) return;
  const newest = count() - 1;
  const oldest = scene.live ? newest - LAG_S * scene.rate : newest;
  shown = Math.min(newest, Math.max(oldest, first, shown + (Math.min(nowMs - drawnMs, 50) / 1000) * scene.rate));
  drawnMs = nowMs;
  const index = Math.round(shown);
  drawBuilding(poses[Math.max(0, poses.length - 1 - (newest - index))]);
  drawTrace(index);
  if (shown < newest) redraw();
}

function blank(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const pixels = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.font = "13px system-ui, sans-serif";
  pen.fillStyle = ink("--faint");
  pen.lineJoin = "round";
  return { pen, width, height };
}

function stroke(pen, line, thickness, trace) {
  pen.strokeStyle = ink(line.ink);
  pen.setLineDash(line.dash);
  pen.lineWidth = thickness;
  pen.beginPath();
  trace();
  pen.stroke();
}

function drawBuilding(pose) {
  const { pen, width, height } = blank($("building"));
  const ground = height - 34;
  const half = Math.min(0.17 * width, 0.3 * height);
  const perUm = (0.14 * width) / reach;
  const total = scene.heights.reduce((sum, each) => sum + each);
  const perM = (ground - 36) / total;
  const foot = width / 2 + perUm * pose.table;
  pen.fillRect(foot - half - 24, ground, 2 * half + 48, 9);
  pen.textAlign = "center";
  pen.fillText("Sway is not to scale", width / 2, height - 6);
  for (let kind = pose.levels.length - 1; kind >= 0; kind--) {
    stroke(pen, LINES[kind], kind ? 2 : 4, () => {
      let below = { x: foot, y: ground };
      let storey = 0;
      scene.levels.forEach((level, i) => {
        const x = foot + perUm * pose.levels[kind][i];
        if (level === "damper") return pen.rect(x - 14, below.y - 18, 28, 14);
        const y = below.y - (level.startsWith("floor") ? perM * scene.heights[storey++] : 12);
        const middle = (y + below.y) / 2;
        for (const side of [-half, half]) {
          pen.moveTo(below.x + side, below.y);
          pen.bezierCurveTo(below.x + side, middle, x + side, middle, x + side, y);
        }
        pen.moveTo(x - half - 6, y);
        pen.lineTo(x + half + 6, y);
        below = { x, y };
      });
    });
  }
}

function roundedUp(value) {
  const decade = 10 ** Math.floor(Math.log10(value));
  return decade * [1, 1.5, 2, 3, 5, 10].find((step) => step * decade >= value);
}

function drawTrace(index) {
  const { pen, width, height } = blank($("trace"));
  const length = pageLength();
  const start = scene.live ? index - (index % length) : Math.max(first, index + 1 - length);
  const from = Math.max(start, first);
  const visible = roof.map((sway) => sway.slice(from - first, index + 1 - first));
  const top = roundedUp(visible.flat().reduce((most, each) => Math.max(most, Math.abs(each)), LEAST_UM));
  const box = { left: 40, right: width - 4, top: 24, bottom: height - 20 };
  const x = (sample) => box.left + ((box.right - box.left) * (sample - start)) / length;
  const y = (um) => box.top + ((box.bottom - box.top) * (1 - um / top)) / 2;
  const seconds = (sample) => `${Math.round(sample / scene.rate)} s`;
  pen.textAlign = "left";
  pen.fillText("Roof sway, mm", 0, 12);
  pen.fillText(seconds(start), box.left, height - 3);
  pen.textAlign = "right";
  pen.fillText(seconds(start + length), box.right, height - 3);
  stroke(pen, { ink: "--rule", dash: [] }, 1, () => {
    for (const um of [top, 0, -top]) {
      pen.fillText(um / 1000, box.left - 6, y(um) + 4);
      pen.moveTo(box.left, y(um));
      pen.lineTo(box.right, y(um));
    }
  });
  visible.forEach((sway, kind) => {
    stroke(pen, LINES[kind], kind ? 1 : 1.5, () => sway.forEach((um, i) => pen.lineTo(x(from + i), y(um))));
  });
}

addEventListener("resize", redraw);
