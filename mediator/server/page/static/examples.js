// Questions that suit this ontology, made from its labels.

import { classes, mainClasses, schema } from "./graph.js";

const MOST_CLASSES = 12;
const KEY = /\b(id|key|code|number|no|zip|phone|year)$/i;

/** Those whose labels are whole words come first, since abbreviations make poor questions. */
function plainFirst(items) {
  const isPlain = (each) => /^\p{L}{3,}( \p{L}{3,}){0,2}$/u.test(each.label);
  return items.toSorted((a, b) => isPlain(b) - isPlain(a));
}

function plural(noun) {
  if (/(ss|x|ch|sh|us)$/.test(noun)) return `${noun}es`;
  return noun.endsWith("s") ? noun : `${noun.replace(/(?<=[^aeiou])y$/, "ie")}s`;
}

export function examples() {
  const main = plainFirst(mainClasses()).slice(0, MOST_CLASSES);
  const measures = main.flatMap((cls) => {
    const numbers = cls.properties.filter((each) =>
      each.datatypes.some((x) => /#(integer|int|decimal|double)$/.test(x)),
    );
    return plainFirst(numbers)
      .filter((each) => !each.unique && !KEY.test(each.label))
      .map((each) => [cls, each.label]);
  });
  // The smaller the class at a link's far end, the more readable its chart.
  const links = main
    .flatMap((cls) =>
      cls.properties.filter((each) => !each.many).map((each) => [cls, classes.get(each.object)]),
    )
    .filter(([from, to]) => to && to !== from && main.includes(to))
    .sort((a, b) => a[1].size - b[1].size);
  const kind = plainFirst(schema.classes).find((cls) => main.includes(classes.get(cls.part_of)));
  const [measure, other] = [measures[0], measures.find(([cls]) => cls !== measures[0][0])];
  const [link, second] = [links[0], links.find(([, to]) => to !== links[0][1])];
  return [
    link && `How many ${plural(link[0].label)} are there for each ${link[1].label}?`,
    main[0] && `How many ${plural(main[0].label)} are there?`,
    measure && `Which 5 ${plural(measure[0].label)} have the highest ${measure[1]}?`,
    other && `What is the average ${other[1]} of ${plural(other[0].label)}?`,
    second && `Which ${second[1].label} has the most ${plural(second[0].label)}?`,
    kind && `List all ${plural(kind.label)}`,
  ].filter(Boolean);
}
