// The sheet that slides over the story. The server draws each view of it.

import { all, element, fragment, toast } from "./dom.js";
import { focusDecision } from "./regions.js";
import { request } from "./seat.js";

const sheet = /** @type {HTMLDialogElement} */ (element("sheet"));
const body = element("sheet-body");

/** @typedef {{name: string, fields: Record<string, string>}} View */
/** @type {View[]} */
let trail = [];
let latest = 0;
/** What was typed into a view that was then closed. @type {Map<string, string>} */
const drafts = new Map();

/** @param {HTMLFormElement} form @param {HTMLElement | null} [submitter] */
export function fieldsOf(form, submitter) {
  const fields = /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)));
  if (submitter instanceof HTMLButtonElement && submitter.name)
    fields[submitter.name] = submitter.value;
  return fields;
}

const inputs = () =>
  /** @type {HTMLInputElement[]} */ (all(body, "input:not([type=hidden], [type=file]), select"));

/** @param {HTMLInputElement} input */
const keyOf = (input) => `${input.form?.dataset.act} ${input.name}`;

const texts = () => inputs().filter((one) => one.name === "text" && one.form?.dataset.act);

/** @param {HTMLInputElement} input */
const draftKey = (input) => `${JSON.stringify(trail.at(-1))} ${keyOf(input)}`;

/** Puts back what was typed, ticked and unfolded, apart from in a form that is done with.
 * @param {() => void} redraw @param {HTMLFormElement | null} done */
function keepingEdits(redraw, done) {
  const edited = inputs().filter((one) => one.dataset.edited && one.form !== done);
  const focused = inputs().find((one) => one === document.activeElement);
  const unfolded = all(body, "details[open] > summary").map((one) => one.textContent);
  const scrolled = body.scrollTop;
  redraw();
  for (const summary of all(body, "summary"))
    summary.parentElement?.toggleAttribute("open", unfolded.includes(summary.textContent));
  for (const input of inputs()) {
    const was = edited.find((one) => keyOf(one) === keyOf(input));
    if (was && !("reload" in input.dataset)) {
      Object.assign(input, { value: was.value, checked: was.checked }).dataset.edited = "yes";
    }
    if (focused && keyOf(focused) === keyOf(input)) input.focus({ preventScroll: true });
  }
  body.scrollTop = scrolled;
}

/** @param {View[]} to @param {(redraw: () => void) => void} [around] */
async function load(to, around) {
  const [view, turn] = [to[to.length - 1], ++latest];
  document.body.classList.add("loading");
  try {
    const html = await (await request(`view/${view.name}`, view.fields)).text();
    if (turn !== latest) return;
    const content = fragment(html);
    const title = content.firstElementChild;
    element("sheet-title").textContent = title?.textContent ?? "";
    title?.remove();
    trail = to;
    element("back").hidden = trail.length < 2;
    (around ?? arrive)(() => body.replaceChildren(content));
    for (const form of all(body, "[data-preview]")) preview(/** @type {HTMLFormElement} */ (form));
  } catch (error) {
    if (turn === latest) toast(/** @type {Error} */ (error).message, "refusal");
  } finally {
    if (turn === latest) document.body.classList.remove("loading");
  }
}

/** @param {() => void} redraw */
function arrive(redraw) {
  redraw();
  body.scrollTop = 0;
  if (!sheet.open) {
    sheet.showModal();
    // So that a phone's back button closes the sheet, and does not leave the table.
    if (!history.state) history.pushState("sheet", "");
  }
  for (const input of texts()) {
    const draft = drafts.get(draftKey(input));
    if (draft) Object.assign(input, { value: draft }).dataset.edited = "yes";
  }
  const now = new Date();
  for (const date of /** @type {HTMLInputElement[]} */ (all(body, "[data-today]")))
    date.valueAsNumber = Date.UTC(now.getFullYear(), now.getMonth(), now.getDate());
  const hasKeyboard = matchMedia("(pointer: fine)").matches;
  const first = hasKeyboard && all(body, "[data-act=roll], [data-act=ask], [data-act=scene]")[0];
  const field = all(body, "[data-focus]")[0] ?? (first && all(first, "[name=text]")[0]);
  (field || element("sheet-title")).focus({ preventScroll: true });
}

/** @param {string} name @param {Record<string, string>} fields */
export function open(name, fields = {}) {
  const before = sheet.open ? trail.filter((view) => view.name !== name) : [];
  return load([...before, { name, fields }]);
}

/** Draws the open view again, as things now stand.
 * @param {Record<string, string>} changed @param {HTMLFormElement | null} done */
export async function refresh(changed = {}, done = null) {
  if (!sheet.open) return;
  const { name, fields } = trail[trail.length - 1];
  const view = { name, fields: { ...fields, ...changed } };
  await load([...trail.slice(0, -1), view], (redraw) => keepingEdits(redraw, done));
}

/** @param {HTMLFormElement} [done] */
export function close(done) {
  for (const input of texts())
    drafts.set(draftKey(input), input.dataset.edited && input.form !== done ? input.value : "");
  latest += 1;
  document.body.classList.remove("loading");
  sheet.close();
  body.replaceChildren();
  element("sheet-title").textContent = "";
  focusDecision();
}

/** @param {HTMLFormElement} form */
async function preview(form) {
  const fields = fieldsOf(form);
  const answer = await request(`view/${form.dataset.preview}`, fields).catch(() => null);
  const html = (await answer?.text()) ?? "";
  if (JSON.stringify(fields) === JSON.stringify(fieldsOf(form)))
    form.querySelector("output")?.replaceChildren(fragment(html));
}

body.addEventListener("input", (event) => {
  const input = /** @type {HTMLInputElement} */ (event.target);
  input.dataset.edited = "yes";
  if ("reload" in input.dataset) refresh({ [input.name]: input.value });
  else if (input.form?.dataset.preview) preview(input.form);
});
element("back").addEventListener("click", () => load(trail.slice(0, -1)));
element("close").addEventListener("click", () => close());
sheet.addEventListener("close", () => sheet.open || close());
sheet.addEventListener("mousedown", (event) => event.target === sheet && close());
addEventListener("popstate", () => close());
