let sitting = "";

async function call(path, options = {}) {
  const headers = { "Content-Type": "application/json", ...(sitting && { "X-Sitting": sitting }) };
  const response = await fetch(`/api/${path}`, { ...options, headers }).catch(() => {
    const doubt = options.method === "POST" ? ", so that may not have been saved" : "";
    throw Object.assign(new Error(`The review server does not answer${doubt}. Start it again, then reload.`), { isLost: true });
  });
  const content = await response.json().catch(() => ({ error: `The server refused that (${response.status}).` }));
  if (!response.ok) throw Object.assign(new Error(content.error), { isStale: content.is_stale });
  return content;
}

export const get = (path, query = {}) => call(`${path}?${new URLSearchParams(query)}`);
export const post = (path, body) => call(path, { method: "POST", body: JSON.stringify(body) });

// A reply can be lost after the decision was saved. The reviewer's latest decision then shows whether it was.
export function postDecision(path, body, by, latest) {
  return post(path, body).catch(async (error) => {
    if (!error.isLost) throw error;
    const now = await get("rows", { by }).catch(() => Promise.reject(error));
    if (now.latest?.decided_at === latest?.decided_at) throw new Error("The connection broke, and that was not saved. Try again.");
  });
}

export async function start() {
  const started = await get("start");
  sitting = started.sitting;
  return started;
}
