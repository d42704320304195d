// The server's API. The token is in the address's fragment, which a browser sends to nobody.

export const token = new URLSearchParams(location.hash.slice(1)).get('token') ?? '';

/** @param {string} name @param {RequestInit} [options] */
export async function send(name, options) {
  if (!token) throw new Error('This address has no token. Open the whole one that nsyscope serve printed.');
  const headers = { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' };
  const response = await fetch(`api/${name}`, { ...options, headers }).catch(() => {
    throw new Error('The server does not answer. Is nsyscope serve still running?');
  });
  const body = await response.json().catch(() => ({}));
  if (!response.ok)
    throw new Error([body.error ?? `The server answered ${response.status}.`, body.hint].filter(Boolean).join('\n'));
  return body;
}

/** @type {Call} */
export function callServer(name, args = {}) {
  return send(name, { method: 'POST', body: JSON.stringify(args) });
}
