import { find } from "../dom";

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

export const hasToken = () => sessionStorage.getItem(TOKEN_KEY) !== null;

async function request(path: string, body?: object, signal?: AbortSignal): Promise<Response> {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    body: JSON.stringify(body),
    headers: {
      ...(body && { "Content-Type": "application/json" }),
      ...(token && { Authorization: `Bearer ${token}` }),
    },
    signal,
  });
  if (response.ok) return response;
  throw new Refusal(response.status, ((await response.json()) as { error: string }).error);
}

export async function ask<T>(path: string, body?: object): Promise<T> {
  return (await (await request(path, body, AbortSignal.timeout(TIMEOUT_MS))).json()) as T;
}

/** It may take any time. */
export async function askForFile(path: string): Promise<Blob> {
  return (await request(path)).blob();
}

/** The token is kept for this tab alone, and is never part of an address. */
export function askForToken(): Promise<void> {
  const dialog = find<HTMLDialogElement>("token-dialog");
  const input = find<HTMLInputElement>("token");
  find("token-refused").hidden = !hasToken();
  sessionStorage.removeItem(TOKEN_KEY);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (input.validity.valid) sessionStorage.setItem(TOKEN_KEY, input.value.trim());
      input.value = "";
      resolve();
    };
  });
}
