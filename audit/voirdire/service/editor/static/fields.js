// Controls that write to the design as the user types.

import { get, rename, rivals, set, startsWith } from "./design.js";
import { field, html } from "./dom.js";
import { change, state } from "./store.js";

const NAME = /^[\p{L}_][\p{L}\p{N}_]*$/u;

// `read` turns the text into the value to keep; by default an empty text removes the key.
export function textField(label, path, { example, lines = 0, bare = false, read = (text) => text || undefined } = {}) {
  const control = html(lines ? "textarea" : "input", { placeholder: example, rows: lines || null, spellcheck: "false" });
  const value = get(state.design, path);
  control.value = Array.isArray(value) ? `[${value.join(", ")}]` : (value ?? "");
  control.addEventListener("input", () => change((design) => void set(design, path, read(control.value)), JSON.stringify(path)));
  return field(label, control, { path, bare });
}

// `build` makes the controls that hang on a name. They are made again in place as it changes, which keeps the focus.
export function named(label, start, build, { bare = false } = {}) {
  let path = start;
  const control = html("input", { value: path.at(-1), spellcheck: "false" });
  const name = field(label, control, { bare });
  const rest = html("div", { class: "field" }, build(path));
  const objection = (text) => {
    if (text === path.at(-1)) return "";
    if (path[0] === "properties" ? !/^\D/.test(text) : !NAME.test(text)) return "Start with a letter, and use letters, digits and _.";
    return text === "__proto__" || rivals(state.design, path).includes(text) ? `The name ${text} is already in use.` : "";
  };
  const check = () => {
    name.lastChild.textContent = objection(control.value.trim());
    control.setAttribute("aria-invalid", String(name.lastChild.textContent !== ""));
  };
  const original = { design: state.design, selected: state.selected };
  control.addEventListener("focus", () => Object.assign(original, { design: state.design, selected: state.selected, path }));
  control.addEventListener("input", () => {
    check();
    if (name.lastChild.textContent) return;
    // Each key renames the design as it was, so a name passed through on the way changes nothing for good.
    change((design) => {
      Object.assign(design, structuredClone(original.design));
      path = rename(design, original.path, control.value.trim());
      return startsWith(original.selected, original.path) ? path : original.selected;
    }, control.id);
    rest.replaceChildren(...[build(path)].flat(2).filter(Boolean));
  });
  control.addEventListener("blur", () => {
    control.value = path.at(-1);
    check();
  });
  return [name, rest];
}
