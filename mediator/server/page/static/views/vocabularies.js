import { json } from "../api.js";
import { cloud } from "../cloud.js";
import { button, card, counted, fill, form, h, heading, show } from "../dom.js";
import { schema } from "../graph.js";

const MOST_REASONS = 8;

export function mount(root) {
  const text = h("textarea", {
    rows: 7,
    required: true,
    "aria-label": "Text",
    placeholder: "Paste a description of your domain, or any document about it",
  });
  const topics = h("input", { type: "number", min: 2, max: 10, value: 3, required: true });
  const output = h("div.stack", { "aria-live": "polite" });
  const recommend = () =>
    show(output, "Finding vocabularies. The first time also reads the catalogue", async (signal) =>
      shown(await json("recommend", { text: text.value, topics: topics.value }, signal)),
    );
  const useOwn = () => {
    text.value = schema.classes
      .map((cls) => `${[cls, ...cls.properties].map((each) => each.label).join(", ")}.`)
      .join("\n");
    recommend();
  };
  const controls = [
    h("button.primary", "Recommend"),
    h("label", "Topics", topics),
    schema.classes.length > 0 && button(".quiet", "Use this graph’s names", useOwn),
  ];
  fill(
    root,
    heading("Vocabularies", "Find published vocabularies that already have terms for your subject."),
    form("", recommend, text, h("div.toolbar", controls)),
    output,
  );
}

function shown({ topics, vocabularies, cover }) {
  const topic = ({ share, words }, at) => {
    const picture = h(
      "div",
      { style: { color: `var(--colour-${at % 8})` } },
      cloud(words, `Topic ${at + 1}`),
    );
    return card(
      [`Topic ${at + 1}`, h("span.detail", `${Math.round(share * 100)}% of the text`)],
      [],
      picture,
    );
  };
  const together =
    cover.length > 1 &&
    h(
      "span.detail",
      `${new Intl.ListFormat("en").format(cover.map((each) => each.prefix))} cover the text together`,
    );
  const ranked = vocabularies.map((each) => suggestion(each, vocabularies[0].score));
  const list = ranked.length
    ? h("ol.ranked", ranked)
    : h("p.empty", "No vocabulary has terms for these words.");
  return [
    h("div.topics", topics.map(topic)),
    card(
      ["Vocabularies", h("span.detail", "best first, with the words that each has terms for")],
      together,
      list,
    ),
  ];
}

function suggestion({ uri, prefix, title, score, reuse, words, terms }, best) {
  const reason = ({ word }) => {
    const term = terms.find((each) => each.word === word);
    return h(
      "li",
      { title: term?.iri },
      word,
      term && h("code", `${prefix}:${term.iri.split(/[#/]/).at(-1)}`),
    );
  };
  const name = /^https?:\/\//.test(uri)
    ? h("a", { href: uri, target: "_blank", rel: "noreferrer" }, title || uri)
    : title || uri;
  return h(
    "li",
    h("h3", h("code", prefix), name),
    h(
      "div.score",
      h("span.track", h("span.fill", { style: { width: `${(100 * score) / best}%` } })),
      score.toFixed(3),
    ),
    h(
      "ul.reasons",
      { "aria-label": "Words that it has terms for" },
      words.slice(0, MOST_REASONS).map(reason),
    ),
    h("p.reuse", reuse ? `reused ${counted(reuse, "time")}` : "no known reuse"),
  );
}
