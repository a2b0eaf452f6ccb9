// The socket: it notices when it is dead, comes back, and sends each action until it is answered.

import { tab, token } from "./seat.js";

/** @typedef {{id: string, form: string, fields: Record<string, string>, answers?: string[], faces?: number[], roll?: number[]}} Action */

const PING_EVERY = 3000;
const PONG_WITHIN = 3000;
const TRY_LATER = [429, 503];

export class Connection {
  /** @type {WebSocket | null} */
  #socket = null;
  #timer = 0;
  #failures = 0;
  #place = { epoch: "", position: 0 };
  #isReady = false;
  #isAwaitingPong = false;
  /** @type {Action[]} */
  #outbox = JSON.parse(tab.get("outbox") || "[]");

  /** @param {{message: (message: any) => void, reply: (action: Action, reply: any) => void,
   *   trouble: (text: string) => void, ended: (code: number, reason: string) => void}} on */
  constructor(on) {
    this.on = on;
    for (const event of ["online", "pageshow"]) addEventListener(event, () => this.#wake());
    document.addEventListener("visibilitychange", () => document.hidden || this.#wake());
  }

  open() {
    this.#drop();
    const socket = new WebSocket(new URL("api/live", location.href.replace(/^http/, "ws")));
    this.#socket = socket;
    socket.onopen = () =>
      socket.send(JSON.stringify({ type: "hello", token: token(), shares: true, ...this.#place }));
    socket.onmessage = (event) => this.#hear(JSON.parse(event.data));
    socket.onclose = (event) => this.#closed(event.code, event.reason);
    this.#after(2 * PONG_WITHIN, () => this.#closed());
  }

  /** @param {Action} action */
  act(action) {
    this.#outbox.push(action);
    this.#save();
    if (this.#outbox.length === 1) this.#sendNext();
    if (!this.#isAwaitingPong) this.#wake();
  }

  /** @param {object} message */
  send(message) {
    if (this.#isReady) this.#socket?.send(JSON.stringify(message));
    return this.#isReady;
  }

  #sendNext() {
    if (this.#outbox.length) this.send({ type: "act", ...this.#outbox[0] });
  }

  #save() {
    tab.set("outbox", JSON.stringify(this.#outbox));
  }

  /** @param {number} delay @param {() => void} then */
  #after(delay, then) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(then, delay);
  }

  #ping() {
    this.#isAwaitingPong = this.send({ type: "ping" });
    this.#after(PONG_WITHIN, () => this.#closed());
  }

  /** After a screen lock a socket looks open and is dead, so it is asked at once. */
  #wake() {
    if (this.#isReady) this.#ping();
    else if (this.#failures && !this.#socket) this.open();
  }

  /** @param {any} message */
  #hear(message) {
    if (message.type === "pong" || message.type === "welcome") {
      this.#isAwaitingPong = false;
      this.#after(PING_EVERY, () => this.#ping());
    }
    if (message.type === "update") this.#place = { epoch: message.epoch, position: message.position };
    if (message.id) this.#answered(message);
    else this.on.message(message);
    if (message.type === "update" && !this.#isReady) {
      this.#isReady = true;
      this.#failures = 0;
      this.on.trouble("");
      this.#sendNext();
    }
  }

  /** @param {any} reply */
  #answered(reply) {
    const action = this.#outbox[0];
    if (action?.id !== reply.id) return;
    if (TRY_LATER.includes(reply.status)) {
      this.on.trouble(`${reply.error} Trying again…`);
      setTimeout(() => this.#outbox[0] === action && this.#sendNext(), 1500);
      return;
    }
    this.#outbox.shift();
    this.#save();
    this.#sendNext();
    this.on.trouble("");
    this.on.reply(action, reply);
  }

  #drop() {
    clearTimeout(this.#timer);
    if (this.#socket) {
      this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
      this.#socket.close();
    }
    this.#socket = null;
    this.#isReady = this.#isAwaitingPong = false;
  }

  #closed(code = 0, reason = "") {
    this.#drop();
    if (code === 4401 || code === 4409) {
      this.#failures = 0;
      this.#place = { epoch: "", position: 0 };
      this.#outbox = [];
      this.#save();
      this.on.ended(code, reason);
      return;
    }
    const waiting = this.#outbox.length ? " What you sent will go through." : "";
    this.on.trouble(`${code === 4429 ? reason : "Not connected."} Trying again…${waiting}`);
    const delay = code === 4429 ? 6000 : Math.min(150 * 2 ** this.#failures, 2000);
    this.#failures += 1;
    this.#after(delay * (1 + Math.random() / 2), () => this.open());
  }
}
