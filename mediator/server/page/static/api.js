// Requests to the server that sent this page. Paths are relative, so a proxy may serve it under any folder.

const TOKEN = "mediator-token";
const MOST_CHARACTERS = 8_000_000;

export const token = {
  get: () => sessionStorage.getItem(TOKEN),
  set: (value) => sessionStorage.setItem(TOKEN, value),
  forget: () => sessionStorage.removeItem(TOKEN),
};

export async function send(path, parameters, { accept = "application/json", signal } = {}) {
  const headers = { Accept: accept, "X-Requested-With": "page" };
  // A header is bytes, and the server reads them as UTF-8.
  if (token.get())
    headers.Authorization = `Bearer ${String.fromCharCode(...new TextEncoder().encode(token.get()))}`;
  const posted = parameters && { method: "POST", body: new URLSearchParams(parameters) };
  const response = await fetch(path, { headers, signal, ...posted }).catch(() => {
    throw new Error("The server can't be reached.");
  });
  if (response.ok) return response;
  const cause = (await response.text()).trim() || `The server replied with status ${response.status}.`;
  throw Object.assign(new Error(cause), { status: response.status });
}

export async function json(path, parameters, signal) {
  return (await send(path, parameters, { signal })).json();
}

export function brokenOff() {
  throw new Error("The transfer broke off, at the time limit or because a source failed.");
}

/** SPARQL JSON, or `{turtle}`. Past what a page can hold it stops the query, and sets `cut`. */
export async function answer(query, signal) {
  const start = performance.now();
  const accept = "application/sparql-results+json, text/turtle";
  const response = await send("sparql", { query }, { accept, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  let cut = false;
  while (!cut) {
    const { done, value } = await reader.read().catch(brokenOff);
    if (done) break;
    cut = text.length > MOST_CHARACTERS;
    text += value;
  }
  if (cut) await reader.cancel();
  const facts = { query, cut, seconds: (performance.now() - start) / 1000 };
  if (response.headers.get("Content-Type").startsWith("text/turtle")) return { ...facts, turtle: text };
  // The server writes a row to a line.
  if (cut) text = `${text.slice(0, text.lastIndexOf("\n{")).replace(/,$/, "")}]}}`;
  return { ...facts, ...JSON.parse(text) };
}
