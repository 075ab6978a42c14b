import { json } from "../api.js";
import { code, laidOut } from "../code.js";
import { button, card, counted, duration, fill, h, heading, show } from "../dom.js";
import { bind, keysHint, settings, Yasqe } from "../editor.js";
import { flow, measured } from "../flow.js";
import { sourceKind, sourceTag, work } from "../graph.js";
import { noticeList } from "../results.js";

export function mount(root) {
  const holder = h("div");
  const output = h("div.stack", { "aria-live": "polite" });

  function explain(analyze) {
    const query = (work.last = editor.getValue());
    show(output, analyze ? "Running" : "Planning", async (signal) => {
      const [plan, notices] = await Promise.all([
        json("explain", { query, analyze }, signal),
        noticeList(query, signal),
      ]);
      return [notices, drawn(plan.steps, analyze)];
    });
  }

  const measure = button(".primary", "Run and measure", () => explain(true));
  const toolbar = h(
    "div.toolbar",
    measure,
    button("", "Plan only", () => explain(false)),
    keysHint(),
  );
  fill(
    root,
    heading("Plan", "See what each source is asked, and where the time goes."),
    holder,
    toolbar,
    output,
  );
  const editor = new Yasqe(holder, { ...settings, editorHeight: "200px" });
  bind(editor, () => explain(true), measure);
  let shown;
  return () => {
    const query = work.take()?.query ?? work.current();
    editor.refresh();
    if (query === shown || query === editor.getValue()) return;
    editor.setValue((shown = query));
    explain(false);
  };
}

function drawn(steps, analyzed) {
  const cards = new Map();

  function described(step) {
    if (step.kind === "result") return null;
    if (step.kind === "note" || step.kind === "values")
      return h("p.message", step.input && `${step.input}: `, step.title);
    if (step.kind === "group") return h("div.group.stack", h("h2", step.title), step.steps.map(described));
    cards.set(step, step.kind === "source" ? sourceCard(step) : engineCard(step));
    return [step.steps.map(described), cards.get(step)];
  }

  const details = steps.map(described);
  const reveal = (step) => {
    cards.get(step)?.querySelector("pre")?.focus({ preventScroll: true });
    cards.get(step)?.scrollIntoView({ block: "center" });
  };
  const title = ["Flow of rows", h("span.detail", analyzed ? "measured" : "estimated")];
  return [cards.size > 0 && card(title, [], h("div.scrolls.canvas", flow(steps, reveal))), details];
}

function engineCard(step) {
  const title = [step.title, step.kind === "local" && h("span.detail", "DuckDB")].filter(Boolean);
  return card(title, [], code(laidOut(step.statements[0].text)));
}

function sourceCard(step) {
  const facts = [
    sourceKind(step.source),
    step.tables.join(", "),
    step.keys_of.length && `by the keys of ${step.keys_of.join(", ")}`,
  ];
  const title = [sourceTag(step.source), h("span.detail", facts.filter(Boolean).join(" · "))];
  const { keys, seconds } = measured(step);
  const badges = [
    step.input,
    keys && counted(keys, "key"),
    measured(step).text,
    seconds && duration(seconds),
  ];
  const texts = [...new Set(step.statements.map((statement) => statement.text))];
  return card(
    title,
    badges.filter(Boolean).map((text) => h("span.badge.plain", text)),
    texts.map((text) => code(laidOut(text))),
  );
}
