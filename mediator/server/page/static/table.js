// Rows of SPARQL JSON, a page at a time, sorted by any column.

import { button, fill, h } from "./dom.js";
import { declared, shortName, work } from "./graph.js";

const PAGE = 25;
const NUMERIC =
  /^http:\/\/www\.w3\.org\/2001\/XMLSchema#(decimal|double|float|\w*([iI]nteger|[iI]nt|[lL]ong|[sS]hort|[bB]yte))$/;
const LONG_FRACTION = /(\.0*[1-9]\d{3})\d{5,}$/;
const WRITABLE_IRI = /^[^\s<>"{}|^`\\]+$/;
export const collator = new Intl.Collator(undefined, { numeric: true });

export function isNumber(term) {
  return NUMERIC.test(term.datatype ?? "");
}

export function isNumeric(name, rows) {
  return rows.some((row) => row[name]) && rows.every((row) => !row[name] || isNumber(row[name]));
}

export function termText(term) {
  if (!term) return "";
  return term.type === "uri" ? shortName(term.value) : term.type === "bnode" ? `_:${term.value}` : term.value;
}

/** A stored IRI never becomes a link. Pressing it asks the graph about it. */
function cell(term) {
  if (!term) return "";
  const text = termText(term);
  if (term.type === "uri" && WRITABLE_IRI.test(term.value)) {
    const query = `SELECT ?property ?value WHERE {\n  ${text} ?property ?value\n}\nLIMIT 1000\n`;
    const onclick = () => work.open("query", declared(query), text);
    return h("button.iri", { type: "button", title: term.value, onclick }, text);
  }
  if (isNumber(term) && LONG_FRACTION.test(text))
    return h("span", { title: text }, text.replace(LONG_FRACTION, "$1…"));
  const title = term.datatype && shortName(term.datatype);
  return [h("span", { title }, text), term["xml:lang"] && h("small", `@${term["xml:lang"]}`)];
}

export function table(names, given) {
  const numeric = new Set(names.filter((name) => isNumeric(name, given)));
  const cellOf = (tag, name, ...rest) => h(numeric.has(name) ? `${tag}.number` : tag, ...rest);
  const body = h("tbody");
  const range = h("span", { role: "status" });
  const back = button("", "Previous", () => draw(start - PAGE));
  const on = button("", "Next", () => draw(start + PAGE));
  const heads = names.map((name, place) =>
    cellOf(
      "th",
      name,
      { scope: "col" },
      button("", name, () => sort(place)),
    ),
  );
  let rows = given;
  let start = 0;

  function draw(first) {
    start = first;
    const shown = rows.slice(start, start + PAGE);
    fill(
      body,
      shown.map((row) =>
        h(
          "tr",
          names.map((name) => cellOf("td", name, cell(row[name]))),
        ),
      ),
    );
    const [from, to, all] = [start + 1, start + shown.length, rows.length].map((n) => n.toLocaleString("en"));
    range.textContent = `${from}–${to} of ${all}`;
    back.disabled = start === 0;
    on.disabled = start + PAGE >= rows.length;
  }

  function sort(place) {
    const name = names[place];
    const sign = heads[place].ariaSort === "ascending" ? -1 : 1;
    heads.forEach(
      (head, at) => (head.ariaSort = at !== place ? null : sign > 0 ? "ascending" : "descending"),
    );
    const compare = numeric.has(name) ? (a, b) => a - b : collator.compare;
    const bound = given
      .filter((row) => row[name])
      .sort((a, b) => sign * compare(a[name].value, b[name].value));
    rows = bound.concat(given.filter((row) => !row[name]));
    draw(0);
  }

  draw(0);
  const grid = h("div.scrolls", { tabindex: 0 }, h("table", h("thead", h("tr", heads)), body));
  return h("div.rows", grid, rows.length > PAGE && h("div.pager", range, back, on));
}
