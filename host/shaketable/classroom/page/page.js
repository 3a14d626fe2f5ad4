// Joining, the stream of events from the teacher's computer, and the three jobs' tabs.

import { $, UNREACHABLE, onSubmit, post } from "./common.js";
import { showDesk } from "./measure.js";
import { showPoll } from "./predict.js";
import { addSamples, beginScene, redraw, showStandings } from "./watch.js";

const RETRY_MS = 2000;
const SILENCE_MS = 15000; // three of the server's heartbeats

let stream = null;
let timer = 0;
let job = "predict";
let poll = null;

function turnTo(chosen) {
  job = chosen;
  for (const tab of $("jobs").children) {
    tab.setAttribute("aria-current", tab.dataset.job === job);
    $(tab.dataset.job).hidden = $("jobs").hidden || tab.dataset.job !== job;
  }
  redraw();
}

function showJoined(joined) {
  $("join").hidden = joined;
  $("jobs").hidden = !joined;
  turnTo(job);
}

function tell(words) {
  $("link").textContent = words;
  $("link").hidden = !words;
}

// The page follows the lesson, but never away from a group's own work.
function follow(now) {
  if (now && job !== "measure") {
    if (now.number !== poll?.number || now.answer !== poll.answer) job = "predict";
    else if (now.locked && !poll.locked) job = "watch";
  }
  $("jobs").children[0].textContent = now && !now.locked && now.mine === null ? "Predict ●" : "Predict";
  poll = now;
}

function showView(view) {
  $("me").textContent = view.nickname;
  follow(view.poll);
  showJoined(true);
  showPoll(view.poll);
  showStandings(view.standings);
  showDesk(view);
}

function hangUp() {
  clearTimeout(timer);
  stream?.close();
}

function leave(words) {
  hangUp();
  tell(words);
  $("me").textContent = "";
  showJoined(false);
}

// An EventSource does not say why it failed.
async function findOutWhy() {
  hangUp();
  const status = await fetch("me").then((response) => response.status, () => 0);
  if (status === 401) return leave("");
  if (status === 403) return tell("This class has ended. Scan your teacher's new code.");
  if (status !== 200) tell(UNREACHABLE);
  timer = setTimeout(listen, RETRY_MS);
}

const HEARING = {
  view: showView,
  scene: beginScene,
  samples: addSamples,
  heartbeat() {},
  removed: () => leave("Your teacher removed that nickname. Join again with another."),
  replaced() {
    hangUp();
    tell("You have this page open in another tab. Reload it to use it here.");
  },
};

function expectNews() {
  clearTimeout(timer);
  timer = setTimeout(findOutWhy, SILENCE_MS);
}

function listen() {
  hangUp();
  expectNews();
  stream = new EventSource("events");
  stream.onerror = findOutWhy;
  for (const [kind, hear] of Object.entries(HEARING)) {
    stream.addEventListener(kind, (event) => {
      expectNews();
      tell("");
      hear(JSON.parse(event.data));
    });
  }
}

for (const tab of $("jobs").children) tab.onclick = () => turnTo(tab.dataset.job);
onSubmit($("join"), $("join-problem"), async () => {
  await post("join", { nickname: $("nickname").value });
  listen();
});
// A phone in a pocket needs no samples, and one that wakes must not wait for a dead connection.
document.addEventListener("visibilitychange", () => (document.hidden ? hangUp() : listen()));
listen();
