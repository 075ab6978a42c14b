// Signs in, reads the schema, and shows the view that the address names. Each view loads when first shown.

import { json, token } from "./api.js";
import { button, counted, failure, fill, form, h, heading } from "./dom.js";
import { checkHealth, setSchema } from "./graph.js";

const main = document.querySelector("main");
const links = new Map([...document.querySelectorAll("nav a")].map((link) => [link.hash.slice(1), link]));
const views = new Map();
const byId = (id) => document.getElementById(id);

async function route() {
  const name = links.has(location.hash.slice(1)) ? location.hash.slice(1) : links.keys().next().value;
  for (const [each, link] of links) link.ariaCurrent = each === name ? "page" : null;
  document.title = `${links.get(name).textContent} · ${byId("title").textContent}`;
  if (!views.has(name)) {
    const root = main.appendChild(h("div.view", { id: `${name}-view` }));
    const mounted = import(`./views/${name}.js`).then((view) => view.mount(root));
    views.set(name, { root, ready: mounted.catch((error) => void fill(root, failure(error))) });
  }
  for (const [each, { root }] of views) root.hidden = each !== name;
  const { root, ready } = views.get(name);
  const enter = await ready;
  if (!root.hidden) enter?.();
}

function signIn(refused) {
  const field = h("input", {
    id: "token",
    type: "password",
    required: true,
    autocomplete: "current-password",
  });
  const submit = () => {
    token.set(field.value.trim());
    start();
  };
  const fields = [h("label", { for: "token" }, "Token"), field, h("button.primary", "Sign in")];
  const lead = "This endpoint needs a token. It is kept until you close this tab.";
  const problem = refused && failure(new Error("That token is not known."));
  fill(main, form(".card.sign-in", submit, heading("Sign in", lead), fields, problem));
  field.focus();
}

async function showHealth() {
  const states = Object.values(await checkHealth());
  const down = states.filter((source) => source.state !== "up").length;
  const text = down
    ? `${down} of ${counted(states.length, "source")} down`
    : `${counted(states.length, "source")} up`;
  fill(byId("health"), h(`span.dot.${down ? "down" : "up"}`), text).hidden = !states.length;
}

async function start() {
  let schema;
  fill(main, h("div.working", { role: "status" }, h("span.spinner"), "Reading the schema"));
  try {
    schema = await json("schema");
  } catch (error) {
    if (error.status !== 401) return fill(main, failure(error), button("", "Try again", start));
    signIn(token.get() !== null);
    return token.forget();
  }
  setSchema(schema);
  if (schema.title) byId("title").textContent = schema.title;
  if (!schema.answers_questions) {
    links.get("ask").remove();
    links.delete("ask");
  }
  byId("sign-out").hidden = !token.get();
  fill(main);
  addEventListener("hashchange", route);
  addEventListener("health", showHealth);
  route();
  showHealth();
}

byId("endpoint").textContent = new URL("sparql", location).href;
byId("mcp").textContent = new URL("mcp", location).href;
byId("sign-out").addEventListener("click", () => {
  token.forget();
  location.reload();
});
start();
