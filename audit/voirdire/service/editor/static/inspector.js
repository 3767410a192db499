// The panels for what is selected, and for the variables.

import * as model from "./design.js";
import { addLocation, moveLocation } from "./diagram.js";
import { button, field, hint, html, menu } from "./dom.js";
import { named, textField } from "./fields.js";
import { change, state } from "./store.js";

const { automatonOf, children, get, namesOf, parentOf, set } = model;
const write = (path) => (value) => change((design) => void set(design, path, value));

function initialMenu(path) {
  const names = namesOf(children(state.design, path, "locations"));
  const at = [...path, "initial"];
  return names.length > 0 && field("Starts in", menu(names, model.initialOf(state.design, path), write(at)), { path: at });
}

function automatonPanel(path) {
  const list = (text) => (text.trim() ? text.split(/[\s,[\]]+/).filter(Boolean) : undefined);
  return [
    initialMenu(path),
    textField("Labels that it blocks, having no edge for them", [...path, "labels"], { read: list }),
    textField("Description", [...path, "description"]),
  ];
}

function locationPanel(path) {
  const { design } = state;
  const homes = model.homesOf(design, path);
  const places = model.locationsOf(design, automatonOf(path));
  const numbered = (paths) => paths.map((each, index) => [String(index), each.at(-1)]);
  const home = String(homes.findIndex((each) => model.same(each, parentOf(path))));
  const first = model.initialOf(design, parentOf(path)) === path.at(-1);
  const connect = (index) => change((copy) => model.addEdge(copy, path, places[index]));
  return [
    textField("Invariant", [...path, "invariant"], { example: "such as x <= 10", lines: 2 }),
    textField("Flow", [...path, "flow"], { example: "such as x' = 1 and y' in [2, 3]", lines: 2 }),
    textField("Description", [...path, "description"]),
    field("Inside", menu(numbered(homes), home, (index) => moveLocation(path, homes[index]))),
    initialMenu(path),
    field("Add an edge to", menu([["", "Choose a location"], ...numbered(places)], "", connect)),
    html(
      "div",
      { class: "actions" },
      !first && button("Start here", () => write([...parentOf(path), "initial"])(path.at(-1))),
      !model.holdsAutomata(design, path) && button("Add a location inside", () => addLocation(path)),
      !children(design, path, "locations").length && button("Add a concurrent automaton inside", () => change((copy) => model.addAutomaton(copy, path))),
    ),
  ];
}

function edgePanel(path) {
  const names = namesOf(model.locationsOf(state.design, automatonOf(path)));
  const end = (label, key) => {
    const [at, chosen] = [[...path, key], get(state.design, path)[key]];
    return field(label, menu([...new Set([...names, chosen])], chosen, write(at)), { path: at });
  };
  return [
    html("div", { class: "row" }, end("From", "from"), end("To", "to")),
    textField("Guard", [...path, "guard"], { example: "such as x >= 5", lines: 2 }),
    textField("Reset", [...path, "reset"], { example: "such as x := 0", lines: 2 }),
    textField("Label", [...path, "label"], { example: "automata that share a label move together" }),
    textField("Description", [...path, "description"]),
  ];
}

export function selectionPanel() {
  const path = state.selected;
  const kind = model.kindOf(path);
  if (kind === "edge") return [html("h2", {}, `Edge of ${automatonOf(path).at(-1)}`), edgePanel(path)];
  if (kind === "location") return [html("h2", {}, `Location of ${automatonOf(path).at(-1)}`), named("Name", path, locationPanel)];
  if (kind === "automaton") return [html("h2", {}, "Automaton"), named("Name", path, automatonPanel)];
  return [
    html("h2", {}, "Design"),
    textField("Title", ["name"]),
    textField("Description", ["description"], { lines: 3 }),
    hint("Double-click in an automaton to add a location. Drag a location to move it, or onto another to nest it."),
    hint("For an edge, press Connect and click its two ends. Click anything to edit it."),
  ];
}

function declarations(section, noun, stem, example) {
  const read = (text) => (/^\s*\[.*,.*\]\s*$/.test(text) ? text.trim().slice(1, -1).split(",").map((end) => end.trim()) : text);
  const value = (path) =>
    html(
      "div",
      { class: "row" },
      textField(`Value of ${path[1]}`, path, { example, bare: true, read }),
      button("×", () => write(path)(undefined), { "aria-label": `Remove ${path[1]}` }),
    );
  return [
    children(state.design, [], section).map((path) => html("div", { class: "row" }, named(`Name of ${noun}`, path, value, { bare: true }))),
    html("div", { class: "actions" }, button(`Add ${noun}`, () => write([section, model.unused(stem, model.rivals(state.design, []))])("0"))),
  ];
}

export const variablesPanel = () => [
  html("h2", {}, "Variables"),
  hint("Each starts at a number, in [low, high], or at any. Its rate is 0 where no flow gives one."),
  declarations("variables", "variable", "x", "0"),
  textField("Condition on the start", ["initially"], { example: "such as x <= y" }),
  html("h2", {}, "Constants"),
  declarations("constants", "constant", "c", "49/5"),
];
