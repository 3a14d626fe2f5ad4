// The question, this pupil's prediction, and then the measurement beside the class's spread.

import { $, attempt, element, onSubmit, post } from "./common.js";

let poll = null;

function predict(prediction) {
  return post("predict", { number: poll.number, prediction });
}

function pose() {
  const choose = (choice) => () => attempt($("predict-problem"), () => predict(choice));
  $("question").textContent = poll.text;
  $("clues").replaceChildren(...poll.clues.map((clue) => element("li", {}, clue)));
  $("choices").replaceChildren(...poll.choices.map((choice) => element("button", { onclick: choose(choice) }, choice)));
  $("guessing").hidden = poll.choices.length > 0;
  $("guess").value = poll.choices.length ? "" : (poll.mine ?? "");
  $("unit").textContent = poll.unit;
  $("predict-problem").textContent = "";
}

function mineInWords() {
  if (poll.mine === null) return poll.locked ? "The answers are locked. You gave none." : "";
  const mine = `You predicted: ${poll.mine} ${poll.unit}`.trim().replace(/\.?$/, ".");
  if ("answer" in poll) return mine;
  return `${mine} ${poll.locked ? "The answers are locked." : "You can change that until the shake begins."}`;
}

function reveal() {
  const most = Math.max(1, ...poll.spread.map((bar) => bar.pupils));
  const verdicts = { true: "Your prediction agrees.", false: "Your prediction differs. Can you work out why?" };
  $("answer").textContent = poll.answer;
  $("verdict").textContent = verdicts[poll.matched] ?? "";
  $("spread").replaceChildren();
  for (const { label, pupils, measured } of poll.spread) {
    const words = [element("span", {}, measured ? `${label} ✓` : label), element("span", {}, pupils)];
    const fill = element("div", { className: "fill" });
    fill.style.width = `${(100 * pupils) / most}%`;
    $("spread").append(element("div", { className: measured ? "bar right" : "bar" }, ...words), fill);
  }
}

export function showPoll(now) {
  const fresh = now?.number !== poll?.number;
  poll = now;
  $("no-question").hidden = poll !== null;
  $("poll").hidden = poll === null;
  $("revealed").hidden = !poll?.answer;
  if (poll === null) return;
  if (fresh) pose();
  $("answering").disabled = poll.locked;
  $("answering").hidden = $("clues").hidden = "answer" in poll;
  poll.choices.forEach((choice, i) => $("choices").children[i].setAttribute("aria-pressed", choice === poll.mine));
  $("mine").textContent = mineInWords();
  if (poll.answer) reveal();
}

onSubmit($("guessing"), $("predict-problem"), () => predict($("guess").value));
