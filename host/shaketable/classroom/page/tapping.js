// Marking a tower on its film's first picture. Points are in the picture's own pixels.

import { $ } from "./common.js";

const CORNERS = ["bottom left", "bottom right", "top right", "top left"];
const OWN = 6; // marks on the tower
const ON_THE_WALL = 4; // which take out the turning of a phone that was held in a hand
const BESIDE = 2; // which take out its sideways travel
const REACH_PX = 22; // on the screen: a finger this near to a mark drags it
const LOUPE_PX = 56;
const ZOOM = 3;

const canvas = $("frame");
const picture = new Image();
let points = []; // the four corners, then the table, the roof, the wall and what is beside the table
let held = null;

const perScreenPx = () => canvas.width / canvas.clientWidth;
const needed = () => OWN + ($("by-hand").checked ? ON_THE_WALL + BESIDE : 0);
const between = (a, b) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];

export function markPicture(address) {
  picture.src = address;
  tapAgain();
}

export function tapAgain() {
  points = [];
  drawMarks();
}

export function taps() {
  const fixed = { background: points.slice(OWN, OWN + ON_THE_WALL), still: points.slice(OWN + ON_THE_WALL) };
  return { corners: points.slice(0, 4), table: points[4], roof: points[5], ...fixed };
}

// In whatever order they were tapped.
function ordered(corners) {
  const upward = [...corners].sort((a, b) => b[1] - a[1]);
  return [...upward.slice(0, 2).sort((a, b) => a[0] - b[0]), ...upward.slice(2).sort((a, b) => b[0] - a[0])];
}

function pointOf(event) {
  const box = canvas.getBoundingClientRect();
  const within = (fraction, size) => Math.min(size - 1, Math.max(0, fraction * size - 0.5));
  return [
    within((event.clientX - box.left) / box.width, canvas.width),
    within((event.clientY - box.top) / box.height, canvas.height),
  ];
}

function drawPoints(pen, px) {
  pen.font = `bold ${14 * px}px system-ui, sans-serif`;
  pen.textAlign = "center";
  pen.lineJoin = "round";
  for (const [colour, thickness] of [["#000", 4], ["#ffe100", 2]]) {
    pen.strokeStyle = pen.fillStyle = colour;
    pen.lineWidth = thickness * px;
    pen.beginPath();
    points.slice(0, 4).forEach((point) => pen.lineTo(...point));
    if (points.length > 4) pen.closePath();
    points.forEach(([x, y], i) => {
      const radius = (i < 4 ? 5 : 10) * px;
      pen.moveTo(x + radius, y);
      pen.arc(x, y, radius, 0, 2 * Math.PI);
      if (i < 4) return;
      const words = [["base", "roof"][i - 4] ?? "fixed", x, y + (i === 4 ? -16 : 26) * px];
      if (colour === "#000") pen.strokeText(...words);
      else pen.fillText(...words);
    });
    pen.stroke();
  }
}

// A finger hides what it points at.
function drawLoupe(pen, px, [x, y]) {
  const half = LOUPE_PX * px;
  const left = x < canvas.width / 2 ? canvas.width - 2 * half : 0;
  const seen = half / ZOOM;
  pen.drawImage(picture, x - seen, y - seen, 2 * seen, 2 * seen, left, 0, 2 * half, 2 * half);
  pen.lineWidth = px;
  pen.strokeRect(left, 0, half, half);
  pen.strokeRect(left + half, half, half, half);
  pen.strokeRect(left, 0, 2 * half, 2 * half);
}

function nextStep() {
  const left = needed() - points.length;
  if (points.length < OWN) return `Tap the ${CORNERS[Math.min(points.length, 3)]} corner of the tower's front.`;
  if (left > BESIDE) return `Tap fixed details on the wall behind, far apart: ${left - BESIDE} to go.`;
  if (left) return `Tap fixed details beside the base, level with the tower's front: ${left} to go.`;
  return "Drag each ring on to a detail that stands out, if it is not on one.";
}

export function drawMarks() {
  $("next-tap").textContent = nextStep();
  $("send-taps").disabled = points.length < needed();
  if (!picture.naturalWidth || !canvas.clientWidth) return;
  const pen = canvas.getContext("2d");
  pen.drawImage(picture, 0, 0);
  drawPoints(pen, perScreenPx());
  if (held !== null) drawLoupe(pen, perScreenPx(), points[held]);
}

picture.onload = () => {
  [canvas.width, canvas.height] = [picture.naturalWidth, picture.naturalHeight];
  drawMarks();
  $("marking").scrollIntoView();
};

$("by-hand").onchange = () => {
  points = points.slice(0, OWN);
  drawMarks();
};

canvas.onpointerdown = (event) => {
  const point = pointOf(event);
  const distances = points.map(([x, y]) => Math.hypot(x - point[0], y - point[1]));
  const nearest = Math.min(...distances);
  if (points.length < needed()) held = points.length;
  else if (nearest < REACH_PX * perScreenPx()) held = distances.indexOf(nearest);
  else return;
  canvas.setPointerCapture(event.pointerId);
  canvas.onpointermove(event);
};

canvas.onpointermove = (event) => {
  if (held === null) return;
  points[held] = pointOf(event);
  drawMarks();
};

canvas.onpointerup = canvas.onpointercancel = () => {
  held = null;
  if (points.length === 4) {
    points = ordered(points);
    points.push(between(points[0], points[1]), between(points[2], points[3]));
  }
  drawMarks();
};
