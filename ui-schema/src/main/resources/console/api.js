// The routes of vgpu ui. Each request carries the token of this run.

// The token leaves the address bar at once, and lasts as long as the tab.
function takeToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) {
    sessionStorage.setItem("token", given);
    history.replaceState(null, "", "/");
  }
  return sessionStorage.getItem("token") ?? "";
}

async function request(path, options) {
  const headers = { Authorization: `Bearer ${takeToken()}`, "Content-Type": "application/json" };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("vgpu ui does not answer. If it has ended, run it again and open the new address.");
  });
  const body = await response.json();
  if (!response.ok) {
    throw new Error(body.error);
  }
  return body;
}

/** Resolves when the cluster differs from this version, or after a while. */
export const stateAfter = (version) => request(`/api/state?${version}`, { signal: AbortSignal.timeout(45_000) });

export const post = (route, body) => request(`/api/${route}`, { method: "POST", body: JSON.stringify(body) });

export const submit = (form, submission) => post(`forms/${form}`, submission);
