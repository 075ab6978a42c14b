// Bars for grouped numbers.

import { h } from "./dom.js";
import { collator, isNumeric, termText } from "./table.js";

const MOST_BARS = 25;

/** The last column of numbers, by the other columns. Gives nothing for rows of another shape.
 * Where the query sets no order, it sorts `rows`: dates and numbers in their own, other groups by size. */
export function chart(names, rows, isOrdered) {
  const measure = names.findLast((name) => isNumeric(name, rows));
  const others = names.filter((name) => name !== measure);
  if (!measure || !others.length || rows.length < 2) return null;
  const worded = others.filter((name) => !isNumeric(name, rows));
  const readable = worded.filter((name) => rows.some((row) => row[name]?.type === "literal"));
  const keys = [readable, worded, others.slice(0, 1)].find((choice) => choice.length);
  const labelOf = (row) => keys.map((key) => termText(row[key])).join(" · ");
  const valueOf = (row) => Number(row[measure]?.value);
  const isScale = rows.every((row) => row[keys[0]]?.datatype);
  const byLabel = (a, b) => collator.compare(labelOf(a), labelOf(b));
  if (!isOrdered) rows.sort(isScale ? byLabel : (a, b) => (valueOf(b) || 0) - (valueOf(a) || 0));
  const bars = rows
    .map((row) => ({ label: labelOf(row), value: valueOf(row) }))
    .filter((bar) => Number.isFinite(bar.value));
  const cut = bars.length > MOST_BARS;
  const shown = cut ? bars.sort((a, b) => b.value - a.value).slice(0, MOST_BARS) : bars;
  const values = shown.map((bar) => bar.value);
  const least = Math.min(0, ...values);
  const span = Math.max(0, ...values) - least || 1;
  const percent = (value) => `${(100 * value) / span}%`;
  const bar = ({ label, value }) => [
    h("dt", { title: label }, label || "(none)"),
    h(
      "dd",
      h(
        "span.track",
        h("span.fill", {
          style: { left: percent(Math.min(value, 0) - least), width: percent(Math.abs(value)) },
        }),
      ),
      value.toLocaleString(
        "en",
        Math.abs(value) < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 },
      ),
    ),
  ];
  const caption = `${measure} by ${keys.join(" and ")}${cut ? `, the ${MOST_BARS} largest` : ""}`;
  return h("figure.chart", h("figcaption", caption), h("dl", shown.map(bar)));
}
