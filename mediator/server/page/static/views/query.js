// YASGUI gives the tabs and the editor. Answers are drawn as in Ask: its own table would rewrite stored
// text such as {{x}}, keep rows in the browser's storage, and export formulas.

import { token } from "../api.js";
import { button, clipped, fill, h, heading, show } from "../dom.js";
import { bind, keysHint, settings, Yasgui } from "../editor.js";
import { work } from "../graph.js";
import { answerCard, noticeList } from "../results.js";

export function mount(root) {
  const holder = h("div");
  fill(
    root,
    heading("Query", "Write SPARQL, with completion of this graph’s classes, properties and prefixes."),
    holder,
  );
  const yasgui = new Yasgui(holder, {
    // Queries can name people, so those of a signed-in user do not outlive the tab.
    persistenceId: token.get() ? null : "mediator",
    populateFromUrl: false,
    autoAddOnInit: !work.handed,
    yasqe: { ...settings, value: work.current() },
  });
  const runners = new WeakMap();

  function equip() {
    const tab = yasgui.getTab();
    if (!tab?.getYasqe() || runners.has(tab)) return;
    const editor = tab.getYasqe();
    const output = h("div.stack", { "aria-live": "polite" });
    const run = () => {
      const query = editor.getValue();
      tab.handleYasqeQuery(editor); // saves the tab
      show(output, "Running", async (signal) =>
        (await Promise.all([answerCard(query, signal), noticeList(query, signal)])).reverse(),
      );
    };
    const start = button(".primary", "Run", run);
    const plan = button("", "Show plan", () => work.open("plan", editor.getValue()));
    runners.set(tab, run);
    bind(editor, run, start);
    editor.on("blur", () => (work.last = editor.getValue()));
    fill(tab.getYasr().rootEl, h("div.toolbar", start, plan, keysHint()), output).className = "outcome";
  }

  for (const event of ["tabAdd", "tabSelect"]) yasgui.on(event, () => queueMicrotask(equip));
  return () => {
    const handed = work.take();
    if (handed) yasgui.addTab(true, { name: clipped(handed.name, 24), yasqe: { value: handed.query } });
    if (!yasgui.getTab()) yasgui.addTab(true);
    yasgui.getTab().show();
    equip();
    if (handed) runners.get(yasgui.getTab())();
  };
}
