// From a form to an action, and from its reply back to the page.

import { all, element, refuse, save, steady, toast } from "./dom.js";
import { choose, readDice } from "./questions.js";
import { randomId, request, tab } from "./seat.js";
import * as sheet from "./sheet.js";
import { toEnd } from "./story.js";

/** @typedef {import("./connection.js").Action} Action */
/** @typedef {import("./connection.js").Connection} Connection */

const LARGEST_FILE = 128 * 1024;
const LONGEST_TEXT = 20000;
const EXTENSIONS = /** @type {Record<string, string>} */ ({ html: "html", markdown: "md" });
const words = /** @type {HTMLTextAreaElement} */ (element("words"));

/** The form that each unanswered action came from. @type {Map<string, HTMLFormElement>} */
const senders = new Map();

/** @param {HTMLFormElement | undefined} form @param {boolean} isBusy */
const mark = (form, isBusy) => form?.setAttribute("aria-busy", String(isBusy));

/** @param {string} text */
export function setWords(text) {
  if (words.value !== text) words.value = text;
  words.rows = Math.min(5, text.split("\n").length + Math.floor(text.length / 32));
  tab.set("draft", text);
}

/** @param {File} file */
async function inBase64(file) {
  if (file.size > LARGEST_FILE) throw new Error("A game file is at most 128 KB here.");
  const bytes = new Uint8Array(await file.arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

/** @param {Connection} connection @param {HTMLFormElement} form @param {HTMLElement | null} submitter */
export async function submit(connection, form, submitter) {
  if (form.getAttribute("aria-busy") === "true") return;
  const fields = sheet.fieldsOf(form, submitter);
  const isComposer = form.id === "composer";
  if (isComposer && !fields.text.trim()) return;
  const question = form.dataset.confirm;
  if (question && !(await choose({ question, answers: [["yes", "Yes"]], details: [] }))) return;
  mark(form, true);
  try {
    if (Object.values(fields).some((value) => value.length > LONGEST_TEXT))
      throw new Error("That is too long. Split it.");
    if (form.dataset.download) await download(form.dataset.download, fields);
    else if (form.dataset.search) await sheet.open(form.dataset.search, fields);
    else if (form.dataset.act) {
      const file = new FormData(form).get("file");
      if (file instanceof File) fields.file = await inBase64(file);
      const isLine = isComposer && fields.text.trimStart().startsWith("/");
      const action = { id: randomId(), form: isLine ? "line" : form.dataset.act, fields };
      senders.set(action.id, form);
      connection.act(action);
      return;
    }
  } catch (error) {
    refuse(form, /** @type {Error} */ (error).message);
  }
  mark(form, false);
}

/** @param {string} path @param {Record<string, string>} fields */
async function download(path, fields) {
  const response = await request(path, fields.format ? fields : undefined);
  const title = element("heading").firstElementChild?.textContent?.slice(0, 80);
  const part = fields.session ? `, session ${fields.session}` : "";
  const extension = fields.format ? (EXTENSIONS[fields.format] ?? "txt") : "jsonl";
  save(`${title}${part}.${extension}`, await response.blob());
}

/** @param {Connection} connection @param {Action} action @param {any} reply */
export async function hear(connection, action, reply) {
  const form = senders.get(action.id);
  if (reply.type === "asked") {
    const answer = await choose(reply);
    if (answer) return connection.act({ ...action, answers: [...(action.answers ?? []), answer] });
  } else if (reply.type === "faces") {
    const faces = await readDice(reply);
    if (faces) return connection.act({ ...action, faces, roll: reply.roll });
  } else if (reply.type === "refused") {
    const lost = !form && action.fields.text ? ` You had sent: ${action.fields.text}` : "";
    refuse(form ?? null, reply.error + (words.value === action.fields.text ? "" : lost));
  } else {
    await finish(action, reply, form);
  }
  senders.delete(action.id);
  mark(form, false);
}

/** @param {Action} action @param {any} reply @param {HTMLFormElement | undefined} form */
async function finish({ form: name, fields }, reply, form) {
  const isTyped = name === "say" || name === "line";
  for (const old of all(document, ".toasts > *")) old.remove();
  if (isTyped && words.value.startsWith(fields.text))
    setWords(words.value.slice(fields.text.length).trimStart());
  if (reply.view || form?.dataset.then) await sheet.open(reply.view ?? form?.dataset.then, reply.fields);
  else if (form && "stay" in form.dataset) {
    const shown = form.dataset.shows;
    await sheet.refresh(shown ? { who: fields[shown] } : {}, form);
  } else if (form?.closest("#sheet")) {
    sheet.close(form);
    steady(all(element("dock"), "button"));
  }
  if (form && !("stay" in form.dataset)) toEnd();
  if (reply.hints?.length) toast(reply.hints.join(" "));
}

export function forgetSenders() {
  for (const form of senders.values()) mark(form, false);
  senders.clear();
}
