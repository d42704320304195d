// The server's API. The token is in the address's fragment, which a browser sends to nobody.

export const token = new URLSearchParams(location.hash.slice(1)).get('token') ?? '';

/** The server cancels a call whose connection is closed.
 * @param {string} name @param {RequestInit} [options] @param {Job} [job] */
export async function send(name, options, job) {
  if (!token) throw new Error('This address has no token. Open the whole one that nsyscope serve printed.');
  const headers = {
    Authorization: `Bearer ${token}`,
    'Content-Type': 'application/json',
    ...(job && { 'Call-Id': job.id }),
  };
  const response = await fetch(`api/${name}`, { ...options, headers, signal: job?.signal }).catch(() => {
    throw new Error('The server does not answer. Is nsyscope serve still running?');
  });
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  throw new Error(
    [body?.error ?? `The server's answer (${response.status}) is not whole.`, body?.hint].filter(Boolean).join('\n'),
  );
}

/** @type {Call} */
export function callServer(name, args = {}, job = undefined) {
  return send(name, { method: 'POST', body: JSON.stringify(args) }, job);
}
