// Sending a film or phyphox's files, and what came of them.

import { $, attempt, element, onSubmit, post, send, table } from "./common.js";
import { drawMarks, markPicture, tapAgain, taps } from "./tapping.js";

const problem = $("measure-problem");
const DOING = { waiting: "Waiting for the teacher's computer…", reading: "Measuring…" };

let view = null;
let sending = false;
let pictured = false; // the film that the server holds is the one on the canvas

function showStage() {
  const stage = sending ? "sending" : (view.desk.stage ?? "idle");
  $("choosing").hidden = stage !== "idle";
  $("marking").hidden = stage !== "marking";
  $("working").hidden = stage === "idle" || stage === "marking";
  if (stage in DOING) showProgress(DOING[stage], view.desk.percent);
  if (stage === "idle") pictured = false;
  if (stage !== "marking") return;
  if (pictured) drawMarks();
  else markPicture(`frame?${Date.now()}`);
  pictured = true;
}

function showProgress(words, percent) {
  $("doing").textContent = words;
  if (percent) $("progress").value = percent;
  else $("progress").removeAttribute("value");
}

function resultCard(result, i) {
  return element(
    "div",
    { className: "card" },
    element("h2", {}, `Your measurement ${i + 1}`),
    table(result.table),
    ...result.notes.map((note) => element("p", { className: "note" }, note)),
    element("a", { className: "button", href: `reports/${i + 1}` }, "Save the report"),
  );
}

export function showDesk(now) {
  const before = view;
  view = now;
  $("group").value ||= view.group;
  showStage();
  if (view.desk.problem !== before?.desk.problem) {
    problem.textContent = view.desk.problem ?? "";
    problem.scrollIntoView({ block: "nearest" });
  }
  if (view.measured.length !== before?.measured.length) {
    $("results").replaceChildren(...view.measured.map(resultCard).reverse());
    if (!$("measure").hidden) scrollTo(0, 0);
  }
}

function groupName() {
  if (!$("group").value.trim()) throw new Error("Type your group's name first.");
  return $("group").value;
}

// A browser that is refused in mid-upload hides the reason, so sizes are checked here too.
async function upload(kinds, mostBytes) {
  const files = kinds.map((kind) => [kind, $(kind).files[0]]).filter(([, file]) => file);
  if (files.some(([, file]) => file.size > mostBytes)) {
    throw new Error(`That file is over the limit of ${mostBytes / 1e6} MB. Twenty seconds are enough.`);
  }
  sending = true;
  showStage();
  showProgress("Sending…", 0);
  try {
    await send("DELETE", "files");
    for (const [kind, file] of files) {
      await send("PUT", `files/${kind}`, file, (percent) => showProgress("Sending…", percent));
    }
  } finally {
    sending = pictured = false;
    showStage();
  }
}

$("film").onchange = async () => {
  if ($("film").files.length) await attempt(problem, () => upload(["film"], view.limits.film));
  $("film").value = ""; // so that the same film can be chosen again
};

onSubmit($("logs"), problem, async () => {
  const group = groupName();
  await upload(["table", "roof"], view.limits.log);
  await post("measure", { group });
  $("logs").reset();
});

onSubmit($("marking"), problem, () => {
  const millimetres = (field) => 10 * Number($(field).value.replace(",", "."));
  const sizes = { width_mm: millimetres("width"), height_mm: millimetres("height") };
  return post("measure", { group: groupName(), taps: { ...taps(), ...sizes, slow_motion: Number($("slow").value) } });
});

$("retap").onclick = tapAgain;
$("another").onclick = () => attempt(problem, () => send("DELETE", "files"));
