import { find } from "./dom";

const TIMEOUT_MS = 8000;
const TOKEN_KEY = "flotilla-token";

/** The server answered, and said no. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    reason: string,
  ) {
    super(reason);
  }
}

export async function ask<T>(path: string, body?: object): Promise<T> {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    body: JSON.stringify(body),
    headers: {
      ...(body && { "Content-Type": "application/json" }),
      ...(token && { Authorization: `Bearer ${token}` }),
    },
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const answer: unknown = await response.json();
  if (!response.ok) throw new Refusal(response.status, (answer as { error: string }).error);
  return answer as T;
}

/** The token is kept for this tab alone, and is never part of an address. */
export function askForToken(): Promise<void> {
  const dialog = find<HTMLDialogElement>("token-dialog");
  find("token-refused").hidden = !sessionStorage.getItem(TOKEN_KEY);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      const input = find<HTMLInputElement>("token");
      if (input.validity.valid) sessionStorage.setItem(TOKEN_KEY, input.value.trim());
      resolve();
    };
  });
}
