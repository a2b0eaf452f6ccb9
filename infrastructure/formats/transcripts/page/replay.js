"use strict";
(() => {
  /**
   * What a history entry keeps: the replay's step, and the beat or part at the top of the screen.
   * @typedef {{at: number | null, landmark: number, top: number}} Place
   */

  /** @param {string} id */
  const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
  /**
   * @param {string} selector
   * @param {ParentNode} within
   */
  const all = (selector, within = document) =>
    /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
  /** @param {HTMLElement} element */
  const from = (element) => Number(element.dataset.from);

  const scrub = /** @type {HTMLInputElement} */ (byId("scrub"));
  const sought = /** @type {HTMLInputElement} */ (byId("sought"));
  const parts = all(".part");
  const landmarks = all(".beat, #players, #key, #receipt");
  const steps = all(".beat:not(.restated)").sort((one, other) => from(one) - from(other));
  const corrected = all(".restated, [data-until], [data-struck]");
  /** @type {number[][][]} For each player: a step, then their totals from that step on. */
  const totals = JSON.parse(byId("history").textContent ?? "");
  const last = steps.length - 1;

  /** @type {number | null} The step of the replay, or null while reading. */
  let at = null;
  /** @type {HTMLElement[]} The current step and its scene. */
  let here = [];
  let timer = 0;

  /**
   * Scenes that are out of view have only a guessed height, so those just above get theirs first.
   * @param {Element | null | undefined} element
   * @param {ScrollLogicalPosition} block
   */
  function bring(element, block = "start") {
    const place = parts.findIndex((part) => part === element?.closest(".part"));
    for (const part of parts.slice(Math.max(place - 2, 0), place + 1)) {
      part.classList.toggle("laid-out", true);
    }
    element?.scrollIntoView({ block });
  }

  // The replay

  /**
   * @param {HTMLElement} element
   * @param {number} step
   */
  function asOf(element, step) {
    const { until, struck } = element.dataset;
    element.classList.toggle("absent", step < from(element) || step >= Number(until));
    element.classList.toggle("unstruck", step < Number(struck));
  }

  /**
   * The style sheet hides all later scenes, so a move touches only two scenes and the corrections.
   * @param {number | null} step
   */
  function moveTo(step) {
    at = step === null ? null : Math.max(0, Math.min(last, step));
    document.body.classList.toggle("replaying", at !== null);
    byId("read").toggleAttribute("disabled", at === null);
    const [, left] = here;
    const now = at === null ? [] : [steps[at], /** @type {HTMLElement} */ (steps[at].closest(".part"))];
    for (const one of [...here, ...now]) one.classList.toggle("here", now.includes(one));
    here = now;
    if (left && left !== here[1]) all("[data-from]", left).forEach((one) => asOf(one, last));
    if (at === null) return;
    for (const one of [...all("[data-from]", here[1]), ...corrected]) asOf(one, at);
    scrub.value = String(at);
    byId("place").textContent = `${at + 1} / ${steps.length}`;
    drawTotals(at);
  }

  /** @param {number} step */
  function drawTotals(step) {
    all("#totals tbody tr").forEach((row, player) => {
      const [, ...figures] = totals[player].findLast(([since]) => since <= step) ?? [];
      all(".running", row).forEach((cell, column) => (cell.textContent = String(figures[column])));
    });
  }

  /**
   * A beat's words, with each die by its label, so that 1, 2 and 5 are not heard as 125.
   * @param {HTMLElement} beat
   */
  function inWords(beat) {
    const copy = /** @type {HTMLElement} */ (beat.cloneNode(true));
    all("[aria-hidden], a, .flag, .provenance, .welcome", copy).forEach((one) => one.remove());
    all(".die", copy).forEach((die) => die.replaceWith(`${die.getAttribute("aria-label")};`));
    [...all(".total, .verdict, .origin, .chances span", copy), ...all("p", copy)].forEach((one) => {
      if (!/[.!?]\s*$/.test(one.textContent ?? "")) one.append(".");
    });
    const roller = beat.matches(".throw") && beat.closest(".roll")?.querySelector(".intent:not(.absent) b");
    const words = `${roller ? `${roller.textContent}:` : ""} ${copy.textContent}`;
    return words.replace(/\s+/g, " ").replace(/ \./g, ".").trim();
  }

  /** @param {number} step */
  function show(step) {
    moveTo(step);
    bring(here[0], "center");
    byId("spoken").textContent = inWords(here[0]);
    rememberSoon();
  }

  function pause() {
    clearTimeout(timer);
    timer = 0;
    byId("play").textContent = "Play";
  }

  /** @param {number} step */
  function play(step) {
    show(step);
    if (step >= last) return pause();
    byId("play").textContent = "Pause";
    timer = setTimeout(play, 900 + 22 * Math.min(inWords(here[0]).length, 300), step + 1);
  }

  /** @param {number} step */
  function go(step) {
    pause();
    show(step);
  }

  /** @param {number} by */
  const stepBy = (by) => go(at === null ? stepInView() : at + by);

  function playOrPause() {
    openMenu(false);
    if (timer) pause();
    else play(at === null ? stepInView() : (at + 1) % steps.length);
  }

  function read() {
    const shown = here[0]?.closest(".roll") ?? here[0];
    pause();
    moveTo(null);
    bring(shown?.matches(".then") ? shown.closest(".part") : shown);
    rememberSoon();
  }

  // Where the reader is

  function atTheTop() {
    /** @param {HTMLElement} one */
    const isInView = (one) => one.getBoundingClientRect().bottom > 24;
    const part = parts.find(isInView) ?? parts[0];
    const next = parts[parts.indexOf(part) + 1];
    if (!part.querySelector(".beat")) return part;
    return all(".beat", part).find(isInView) ?? next?.querySelector("header") ?? next ?? part;
  }

  function stepInView() {
    const top = atTheTop();
    return from(top.closest(".roll") ?? top) || 0;
  }

  let remembering = 0;

  function remember() {
    clearTimeout(remembering);
    const top = atTheTop();
    /** @type {Place} */
    const place = { at, landmark: landmarks.indexOf(top), top: top.getBoundingClientRect().top };
    history.replaceState(place, "");
  }

  function rememberSoon() {
    clearTimeout(remembering);
    remembering = setTimeout(remember, 150);
  }

  /** Go to where this history entry was left or, if it is new, to what its link names. */
  function arrive() {
    /** @type {Place | null} */
    const place = history.state;
    pause();
    openMenu(false);
    if (!place) return follow(location.hash);
    moveTo(place.at);
    const landmark = landmarks[place.landmark];
    bring(landmark);
    if (landmark) scrollBy(0, landmark.getBoundingClientRect().top - place.top);
  }

  /**
   * A link to a scene moves a running replay there. Any other is to the record as it stands.
   * @param {string} hash
   */
  function follow(hash) {
    const line = /^#line-(\d+)$/.exec(hash);
    const target = line ? landmarks[Number(line[1])] : document.getElementById(hash.slice(1));
    if (!target) return;
    const heading = target.querySelector("header");
    moveTo(at !== null && heading ? from(heading) : null);
    all(".sought").forEach((one) => one.classList.remove("sought"));
    if (line) target.classList.add("sought");
    bring(line ? (target.closest(".roll") ?? target) : target);
  }

  // The menu and its search

  /** @param {boolean} open */
  function openMenu(open) {
    byId("contents").classList.toggle("open", open);
    byId("menu").setAttribute("aria-expanded", String(open));
    if (!open) return;
    const links = all("a", byId("contents"));
    const part = here[1] ?? atTheTop().closest(".part");
    const current = links.find((one) => one.matches(`[href="#${part?.id}"]`));
    links.forEach((one) => (one.ariaCurrent = one === current ? "location" : null));
    (current ?? links[0]).focus();
    if (!sought.value) current?.scrollIntoView({ block: "center" });
  }

  /** @param {string} text */
  const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const MOST_FOUND = 50;
  /** @type {string[] | undefined} */
  let texts;

  function search() {
    texts ??= landmarks.map((one) => {
      const stands = one.matches(".beat:not(.then, .struck, .throw:not(.stands))");
      const lines = stands ? all(":scope > :is(p:not(.welcome), h1, h2, h3)", one) : [];
      return folded(lines.map((line) => line.textContent).join(" "));
    });
    byId("contents").scrollTop = 0;
    const wanted = folded(sought.value).trim();
    const found = wanted ? texts.flatMap((text, line) => (text.includes(wanted) ? [line] : [])) : [];
    const rest = found.length > MOST_FOUND ? `. These are the first ${MOST_FOUND}.` : "";
    byId("count").textContent = wanted && `${found.length} found${rest}`;
    byId("found").replaceChildren(...found.slice(0, MOST_FOUND).map(linkTo));
  }

  /** @param {number} line */
  function linkTo(line) {
    const [item, link, where] = ["li", "a", "small"].map((tag) => document.createElement(tag));
    const [beat, card] = [landmarks[line], landmarks[line].closest(".roll")];
    const intent = card?.querySelector(".intent:not(.then) p");
    const scene = beat.closest(".part")?.querySelector(".kicker")?.textContent;
    where.textContent = card?.getAttribute("aria-label") ?? scene ?? "";
    const shown = new Set([intent, beat.querySelector(".stands .verdict, h1, h2, h3") ?? beat.querySelector("p")]);
    const words = [...shown].flatMap((one) => (one ? [one.textContent?.trim()] : []));
    link.setAttribute("href", `#line-${line}`);
    link.append(where, words.join(" · ").slice(0, 160));
    item.append(link);
    return item;
  }

  // Controls

  /** @type {Record<string, () => void>} */
  const always = { ArrowLeft: () => stepBy(-1), ArrowRight: () => stepBy(1) };
  /** @type {Record<string, () => void>} While reading, these keys scroll as on any page. */
  const inTheReplay = { Home: () => go(0), End: () => go(last), " ": playOrPause, Escape: read };

  document.addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.key === "Escape" && byId("contents").matches(".open")) {
      openMenu(false);
      return byId("menu").focus();
    }
    const action = always[event.key] ?? (at === null ? undefined : inTheReplay[event.key]);
    const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    const isItsOwn = target.matches(event.key === " " ? "button, #sought" : "input");
    if (!action || modified || (isItsOwn && event.key !== "Escape")) return;
    event.preventDefault();
    action();
  });

  document.addEventListener("click", (event) => {
    const link = /** @type {HTMLElement} */ (event.target).closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    remember();
    openMenu(false);
    pause();
    // Only a link to another place makes a history entry, and so reaches arrive().
    if (link.hash === location.hash) follow(link.hash);
  });

  byId("back").onclick = always.ArrowLeft;
  byId("forward").onclick = always.ArrowRight;
  byId("play").onclick = playOrPause;
  byId("read").onclick = read;
  byId("menu").onclick = () => openMenu(!byId("contents").matches(".open"));
  byId("search").onsubmit = (event) => event.preventDefault();
  sought.oninput = search;
  scrub.oninput = () => go(Number(scrub.value));
  addEventListener("scroll", rememberSoon, { passive: true });
  addEventListener("popstate", arrive);

  history.scrollRestoration = "manual";
  byId("controls").hidden = byId("search").hidden = false;
  document.body.classList.add("scripted");
  arrive();
})();
