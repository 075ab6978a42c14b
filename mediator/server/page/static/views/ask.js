import { json } from "../api.js";
import { code } from "../code.js";
import { button, card, failure, fill, form, h, heading, show } from "../dom.js";
import { examples } from "../examples.js";
import { schema, work } from "../graph.js";
import { answerCard } from "../results.js";

const SURE = 0.6;

export function mount(root) {
  const suggested = examples();
  const field = h("input", {
    type: "text",
    "aria-label": "Question",
    placeholder: "Ask in plain language",
    required: true,
    maxlength: 1000,
    autocomplete: "off",
  });
  const output = h("div.stack", { "aria-live": "polite" });

  function ask(question) {
    field.value = question;
    root.classList.add("answered");
    show(output, "Reading the question", async (signal) => {
      const reply = await json("ask", { question, run: false }, signal);
      if (!reply.query) return declined(reply);
      return answered(reply, [reply, ...reply.alternatives], signal);
    });
  }

  async function answered(chosen, readings, signal) {
    const choose = (other) => () => show(output, "Running", (next) => answered(other, readings, next));
    const others = readings.filter((other) => other !== chosen);
    const option = (other) =>
      h("li", { lang: readings[0].language }, button(".option", other.reading, choose(other)));
    const actions = [
      button("", "Edit", () => work.open("query", chosen.query, "Question")),
      button("", "Show plan", () => work.open("plan", chosen.query)),
    ];
    return [
      h(
        "div.reading",
        h("p", h("span.label", "Read as"), h("span", { lang: readings[0].language }, chosen.reading)),
        confidence(chosen),
      ),
      await answerCard(chosen.query, signal).catch(failure),
      h(
        "div.pair",
        card("SPARQL", actions, code(chosen.query.trim())),
        others.length > 0 && card("Other readings", [], h("ul.options", others.map(option))),
      ),
    ];
  }

  fill(
    root,
    heading(
      "Ask a question",
      schema.description || "It becomes a SPARQL query, and runs on the live sources.",
    ),
    form(".question", () => ask(field.value), field, h("button.primary", "Ask")),
    h(
      "ul.examples",
      { "aria-label": "Examples" },
      suggested.map((text) =>
        h(
          "li",
          button("", text, () => ask(text)),
        ),
      ),
    ),
    output,
  );
  return () => field.focus();
}

function confidence({ confidence: chance }) {
  const text = chance < 0.01 ? "<1" : Math.min(99, Math.round(chance * 100));
  return h(
    chance < SURE ? "span.badge.unsure" : "span.badge",
    { title: "The chance that this is what you meant" },
    `${text}% likely`,
  );
}

function declined(reply) {
  const advice = h(
    "p",
    "Try other words, or see ",
    h("a", { href: "#ontology" }, "what the graph holds"),
    ".",
  );
  return h(
    "div.message.warning",
    { role: "status" },
    h("strong", { lang: reply.language }, reply.reason),
    advice,
  );
}
