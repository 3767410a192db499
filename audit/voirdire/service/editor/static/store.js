// The editor's state, with its history. The browser keeps the draft, so a reload loses nothing.

import { get } from "./design.js";

const DRAFT = "voirdire.editor.draft";
const UNDOS = 200;

export const blank = () => ({
  name: "design.yaml",
  original: "",
  design: { version: 1, variables: { x: "0" }, automata: { Agent1: { locations: {} } } },
});

function restored() {
  try {
    const file = JSON.parse(localStorage.getItem(DRAFT));
    return file?.design ? file : blank();
  } catch {
    return blank();
  }
}

export const state = {
  file: restored(),
  get design() {
    return this.file.design;
  },
  selected: [],
  panel: "selection",
  connecting: null, // null, or { source } while the user picks an edge's ends
  faults: [],
  findings: null,
  run: null, // { finding, step }
  past: [],
  future: [],
};

const listeners = new Set();
let lastTyped = null;

// A listener is told whether the design changed, and whether the user is typing in the panel.
export const subscribe = (listener) => listeners.add(listener);

export function show(changes = {}, news = {}) {
  Object.assign(state, changes);
  if (get(state.design, state.selected) === undefined) state.selected = [];
  for (const listener of listeners) listener(news);
}

// What a verdict depends on: all but where things are drawn.
export const meaning = (design) => JSON.stringify(design, (key, value) => (key === "at" && typeof value?.[0] === "number" ? undefined : value));

function become(file, news = {}) {
  const stale = meaning(file.design) === meaning(state.design) ? {} : { findings: null, run: null };
  try {
    localStorage.setItem(DRAFT, JSON.stringify(file));
  } catch {
    // With storage full or switched off, the draft lasts as long as the page.
  }
  show({ file, connecting: null, ...stale }, { ...news, changed: true });
}

export function replace(file, typed = null) {
  if (typed === null || typed !== lastTyped) state.past = [...state.past.slice(1 - UNDOS), state.file];
  [lastTyped, state.future] = [typed, []];
  become(file, { typing: typed !== null });
}

// `edit` changes a copy of the design, and may return the path to select. Keys typed in one field are undone as one.
export function change(edit, typed = null) {
  const design = structuredClone(state.design);
  state.selected = edit(design) ?? state.selected;
  replace({ ...state.file, design }, typed);
}

export function travel(from, to) {
  if (!from.length) return;
  lastTyped = null;
  to.push(state.file);
  become(from.pop());
}

export const select = (selected) => show({ selected, panel: "selection" });
