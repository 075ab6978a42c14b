// An answer, as Ask and Query show it.

import { answer, brokenOff, json, send } from "./api.js";
import { chart } from "./chart.js";
import { code } from "./code.js";
import { button, card, counted, duration, failure, fill, h, sentence } from "./dom.js";
import { work } from "./graph.js";
import { isNumber, table } from "./table.js";

const MOST_TURTLE = 200_000;

export async function answerCard(query, signal) {
  work.last = query;
  const found = await answer(query, signal);
  const problems = h("div");
  const download = (label, accept, name) =>
    button("", label, () => save(query, accept, name).catch((error) => fill(problems, failure(error))));
  const rows = found.results?.bindings;
  const size = rows && `${found.cut ? "first " : ""}${counted(rows.length, "row")} · `;
  const title = ["Answer", h("span.detail", size, duration(found.seconds))];
  if (found.turtle !== undefined) {
    const cut = found.turtle.length > MOST_TURTLE && partial();
    const actions = download("Download Turtle", "text/turtle", "answer.ttl");
    return card(
      title,
      actions,
      problems,
      cut,
      code(found.turtle.slice(0, MOST_TURTLE).trim() || "# no triples"),
    );
  }
  if (!rows) return card(title, [], h("p.figure", found.boolean ? "Yes" : "No"));
  const actions = [
    download("Download for spreadsheets", "text/x-spreadsheet", "answer.csv"),
    download("JSON", "application/sparql-results+json", "answer.json"),
  ];
  return card(
    title,
    rows.length ? actions : [],
    problems,
    found.cut && partial(),
    body(found.head.vars, rows, query),
  );
}

function body(names, rows, query) {
  if (!rows.length) return h("p.empty", "No rows match.");
  const only = rows.length === 1 && names.length === 1 && rows[0][names[0]];
  if (only && isNumber(only) && /\b(COUNT|SUM|AVG|MIN|MAX)\s*\(/i.test(query)) {
    const value = Number(only.value);
    const exact =
      !Number.isFinite(value) || Math.abs(value) > Number.MAX_SAFE_INTEGER || Math.abs(value) < 0.01;
    const text = exact ? only.value : value.toLocaleString("en", { maximumFractionDigits: 3 });
    return h("p.figure", h("data", { value: only.value, title: only.value }, text), h("span", names[0]));
  }
  const picture = /\bGROUP\s+BY\b/i.test(query) && chart(names, rows, /\bORDER\s+BY\b/i.test(query));
  return h(picture && names.length <= 3 ? "div.beside" : "div", picture, table(names, rows));
}

function partial() {
  return h(
    "p.message.warning",
    "The answer is too large for a page, so this is only its start. A download has all of it.",
  );
}

async function save(query, accept, name) {
  const blob = await (await send("sparql", { query }, { accept })).blob().catch(brokenOff);
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Says which of the query's classes and properties no mapping produces. */
export async function noticeList(query, signal) {
  const notices = await json("notices", { query }, signal);
  return notices.map((notice) => h("p.message.warning", { role: "status" }, sentence(notice.message)));
}
