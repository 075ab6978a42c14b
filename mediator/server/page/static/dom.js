// Every element is built here, from text nodes. No module writes HTML, so stored values stay text.

function built(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** `h("p.note", {id: "x"}, "text", child)`. The attributes can be left out. */
export function h(selector, ...rest) {
  return made((tag) => document.createElement(tag), selector, rest);
}

export function svg(selector, ...rest) {
  return made((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, rest);
}

function made(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = built(create(tag), rest[0]?.constructor === Object ? rest.shift() : {}, rest);
  element.classList.add(...classes);
  return element;
}

/** Replaces the children. Lists are flattened, and what is false or empty is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export function form(selector, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return h(`form${selector}`, { onsubmit }, children);
}

export function button(selector, text, onclick) {
  return h(`button${selector}`, { type: "button", onclick }, text);
}

export function heading(title, lead) {
  return h("div.heading", h("h1", title), h("p", lead));
}

export function card(title, actions, ...children) {
  return h("section.card", h("header", h("h2", title), h("div.actions", actions)), children);
}

export function failure(error) {
  return h("div.message.error", { role: "alert" }, sentence(error.message));
}

export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

export function duration(seconds) {
  return seconds < 1 ? `${(seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0)} ms` : `${seconds.toFixed(1)} s`;
}

export function clipped(text, most) {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

const ruler = document.createElement("canvas").getContext("2d");

export function textWidth(text, size, weight = 400) {
  ruler.font = `${weight} ${size}px ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(text).width;
}

/** The attributes that make a shape in a picture work as a button. */
export function pressable(label, onclick) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    onclick();
  };
  return { role: "button", tabindex: 0, "aria-label": label, onclick, onkeydown };
}

const running = new WeakMap();

/** Fills `target` with what `work(signal)` gives, or with its error. Newer work stops the older. */
export async function show(target, doing, work) {
  running.get(target)?.abort();
  const own = new AbortController();
  running.set(target, own);
  const stop = () => {
    own.abort();
    fill(target, h("p.message", { role: "status" }, "Stopped."));
  };
  fill(
    target,
    h("div.working", { role: "status" }, h("span.spinner"), doing, button(".quiet", "Stop", stop)),
  );
  const content = await work(own.signal).catch(failure);
  if (!own.signal.aborted) fill(target, content);
}
