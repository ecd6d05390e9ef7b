let sitting = "";

async function call(path, options = {}) {
  const headers = { "Content-Type": "application/json", ...(sitting && { "X-Sitting": sitting }) };
  const response = await fetch(`/api/${path}`, { ...options, headers }).catch(() => {
    throw new Error("The review server does not answer, so that was not saved. Start it again, then reload.");
  });
  const content = await response.json().catch(() => ({ error: `The server refused that (${response.status}).` }));
  if (!response.ok) throw Object.assign(new Error(content.error), { isStale: content.is_stale });
  return content;
}

export const get = (path, query = {}) => call(`${path}?${new URLSearchParams(query)}`);
export const post = (path, body) => call(path, { method: "POST", body: JSON.stringify(body) });

export async function start() {
  const started = await get("start");
  sitting = started.sitting;
  return started;
}
