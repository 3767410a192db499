// A line that the draft had to guess. The user confirms it, and may first change its figure.

import { fill, h, note, unseen } from "../dom.js";
import { sentence, worded } from "../messages.js";

const MARK = /\s+# GUESS\b(?!.*\s# GUESS\b):? *(.*)/;
const LAST_FIGURE = /(?<=(?::|[<>]=?) )-?\d+(?:\.\d+)?$/;

// `settle` is given the line as it is to stand. The result takes a link to the line, and returns the same note each time.
export function guess(line, settle) {
  const [, reason] = line.match(MARK), bare = line.replace(MARK, ""), [value] = bare.match(LAST_FIGURE) ?? [];
  const figure = value && h.input({ type: "number", step: "any", value, required: true, className: "figure", ariaLabel: `The figure: ${reason}` });
  const onclick = () => (!figure || figure.reportValidity()) && settle(figure ? bare.replace(LAST_FIGURE, figure.valueAsNumber) : bare);
  const place = h.span(), made = note(
    "warning", h.b("A guess: "), reason && worded(sentence(reason)), " ", place, " says ", h.code(bare.replace(LAST_FIGURE, "").trim()), " ", figure, " ",
    h.button({ type: "button", onclick }, "That is right", unseen(`: ${reason}`)),
  );
  return (jump) => (fill(place, jump), made);
}
