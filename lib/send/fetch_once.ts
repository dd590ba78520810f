/** When a reused connection drops, Deno silently sends the request again, which is billed and not counted. */
export async function fetchOnce(url: string, init: RequestInit): Promise<Response> {
  // A client of its own has no connection to reuse. Closing it leaves the reply's body readable.
  using client = globalThis.Deno?.createHttpClient({});
  return await fetch(url, { ...init, ...client && { client } });
}
