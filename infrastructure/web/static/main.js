// Wires the page to its socket. It holds no rule of play: the server draws and decides that.

import { forgetSenders, hear, setWords, submit } from "./actions.js";
import { Connection } from "./connection.js";
import { all, element, isForMe, me, toast } from "./dom.js";
import { join, showDoor, turnAway } from "./door.js";
import * as questions from "./questions.js";
import * as regions from "./regions.js";
import { hasLink, tab, takeLink, token } from "./seat.js";
import * as sheet from "./sheet.js";
import * as story from "./story.js";
import * as trust from "./trust.js";
import { Witness } from "./witness.js";

const words = /** @type {HTMLTextAreaElement} */ (element("words"));

const link = await takeLink();
let isInvited = link === "invite";

/** @type {Witness} */
const witness = new Witness({
  send: (message) => connection.send(message),
  changed: () => trust.show(witness),
  disowned: () =>
    toast("The table says that your phone’s part of a throw never came, but it was sent.", "refusal"),
});

/** @type {Connection} */
const connection = new Connection({
  message(message) {
    if (message.type === "welcome") {
      sitDown(message.role, String(message.player ?? ""));
      witness.sitDown(message.role, message.player);
    }
    if (message.type === "call") witness.pledge(message.round);
    if (message.type !== "update") return;
    regions.show(message.regions);
    story.tell(message);
    witness.hear(message);
    // Words may have been erased, so nothing that shows them can stay as it is.
    if (message.whole || (me.role === "keeper" && message.entries.join().includes('"ConsentStated"')))
      sheet.refresh();
  },
  reply: (action, reply) => hear(connection, action, reply),
  trouble(text) {
    element("offline").textContent = text;
    if (text && !me.role) turnAway(text);
  },
  ended(code, reason) {
    me.role = "";
    questions.cancel();
    sheet.close();
    forgetSenders();
    story.tell({ whole: true, parts: [] });
    if (code === 4409) turnAway(reason, questions.button("main big", "Play here", () => connection.open()));
    else showDoor(isInvited ? "" : reason);
  },
});

/** @param {string} role @param {string} player */
function sitDown(role, player) {
  if (role !== me.role || player !== me.player) story.tell({ whole: true, parts: [] });
  Object.assign(me, { role, player });
  isInvited = false;
  for (const one of all(document, "#moves [data-for], #composer")) one.hidden = !isForMe(one);
  element("door").hidden = true;
  element("door").replaceChildren();
  element("table").hidden = false;
}

/** @param {boolean} on */
function pause(on) {
  if (!connection.send({ type: "pause", on })) toast("Not connected, so nobody was told.", "refusal");
}

/** @param {HTMLElement} button */
function step(button) {
  const input = /** @type {HTMLInputElement} */ (button.parentElement?.querySelector("input"));
  const stepped = Number(input.value) + Number(button.dataset.step) * Number(input.dataset.by);
  input.value = String(Math.min(Math.max(stepped, Number(input.min)), Number(input.max)));
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

/** Plain http has no clipboard API. @param {HTMLElement} button */
function copy(button) {
  button.parentElement?.querySelector("input")?.select();
  toast(document.execCommand("copy") ? "Copied." : "It is selected, for you to copy.");
}

document.addEventListener(
  "click",
  (event) => {
    const button = /** @type {Element} */ (event.target).closest("button");
    if (!button) return;
    if (button.getAttribute("aria-disabled")) {
      event.preventDefault();
      event.stopPropagation();
    } else if (button.dataset.view) {
      const [name, query] = button.dataset.view.split("?");
      sheet.open(name, Object.fromEntries(new URLSearchParams(query)));
    } else if (button.dataset.step) step(button);
    else if ("copy" in button.dataset) copy(button);
    else if ("dismiss" in button.dataset) regions.dismiss(button);
    else if ("resume" in button.dataset || button.id === "pause") pause(button.id === "pause");
  },
  { capture: true },
);

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (!("join" in form.dataset)) submit(connection, form, event.submitter);
  else if (await join(form, event.submitter)) connection.open();
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  const field = /** @type {HTMLInputElement} */ (event.target);
  if (event.target === words && !event.shiftKey) {
    event.preventDefault();
    submit(connection, /** @type {HTMLFormElement} */ (words.form), null);
  } else if (field.matches("[data-no-enter] input")) {
    // Enter would take the first of several answers, and the die would be thrown.
    event.preventDefault();
    all(/** @type {HTMLFormElement} */ (field.form), "button")[0].focus();
  }
});

words.addEventListener("input", () => setWords(words.value));
// The keyboard stays up when Send is tapped.
element("send").addEventListener("mousedown", (event) => event.preventDefault());

/** Safari lays its keyboard over the page, and tells only the visual viewport. */
function fitViewport() {
  if (!visualViewport || visualViewport.scale > 1.01) return;
  document.documentElement.style.setProperty("--height", `${visualViewport.height}px`);
  document.documentElement.style.setProperty("--top", `${visualViewport.offsetTop}px`);
  document.body.classList.toggle("cramped", visualViewport.height < 480);
}
for (const event of ["resize", "scroll"]) visualViewport?.addEventListener(event, fitViewport);
addEventListener("hashchange", () => hasLink() && location.reload());

trust.offer(witness, () => connection.open());
fitViewport();
setWords(tab.get("draft"));
if (token()) connection.open();
else showDoor(link === "seat" ? "That link has been used, or replaced. Ask the keeper for another." : "");
