"use strict";
(() => {
  const byId = (id) => document.getElementById(id);
  const steps = [...document.querySelectorAll(".step")];
  const history = JSON.parse(byId("history").textContent);
  const rows = document.querySelectorAll("#totals tbody tr");
  const last = steps.length - 1;
  let at = last;
  let timer = null;
  let marked = [];

  // Only the current step and its ancestors are marked. The style sheet hides what follows
  // them, so a move costs the same in a campaign of any length.
  function mark(step) {
    const parts = [];
    for (let part = step; part; part = part.parentElement.closest(".part")) parts.push(part);
    for (const part of new Set([...marked, ...parts])) {
      part.classList.toggle("here", parts.includes(part));
    }
    marked = parts;
  }

  function drawTotals() {
    rows.forEach((row, player) => {
      const totals = history[player].findLast(([step]) => step <= at);
      row.querySelectorAll("td").forEach((cell, column) => {
        cell.textContent = totals[column + 1];
      });
    });
  }

  function show(step, follow = true) {
    at = Math.max(0, Math.min(last, step));
    mark(at < last ? steps[at] : null);
    document.body.classList.toggle("replaying", at < last);
    byId("scrub").value = at;
    byId("place").textContent = `${at + 1} / ${steps.length}`;
    drawTotals();
    if (follow) {
      steps[at].scrollIntoView({ block: "center" });
      byId("spoken").textContent = steps[at].textContent;
    }
  }

  function pause() {
    clearTimeout(timer);
    timer = null;
    byId("play").textContent = "Play";
  }

  function play() {
    show(at === last ? 0 : at + 1);
    if (at === last) return pause();
    byId("play").textContent = "Pause";
    const reading = 900 + 22 * Math.min(steps[at].textContent.length, 300);
    timer = setTimeout(play, reading);
  }

  function go(step) {
    pause();
    show(step);
  }

  const toggle = () => (timer === null ? play() : pause());
  const keys = {
    ArrowLeft: () => go(at - 1),
    ArrowRight: () => go(at + 1),
    Home: () => go(0),
    End: () => go(last),
    " ": toggle,
  };

  byId("back").onclick = keys.ArrowLeft;
  byId("forward").onclick = keys.ArrowRight;
  byId("play").onclick = toggle;
  byId("scrub").oninput = (event) => go(Number(event.target.value));

  document.addEventListener("keydown", (event) => {
    const ownKeys = event.key === " " ? "button, summary" : "input";
    const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    if (!keys[event.key] || modified || event.target.closest(ownKeys)) return;
    event.preventDefault();
    keys[event.key]();
  });

  // A link into the part of the story that is still hidden moves the replay there.
  function reveal(hash) {
    const target = byId(hash.slice(1));
    if (!target || target.offsetParent) return;
    const first = target.querySelector(".step");
    pause();
    show(first ? steps.indexOf(first) : last, false);
    target.scrollIntoView();
  }
  document.addEventListener("click", (event) => reveal(event.target.closest("a")?.hash ?? ""));
  addEventListener("hashchange", () => reveal(location.hash));

  if (matchMedia("(max-width: 74rem)").matches) document.querySelector("details").open = false;
  byId("controls").hidden = false;
  document.body.classList.add("scripted");
  show(last, false);
})();
