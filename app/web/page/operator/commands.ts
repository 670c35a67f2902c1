// Sending a command, asking first, and telling how it went.
import { announce, find, setText } from "../dom";
import { ask, Refusal } from "./server";

const NOTICE_MS = 6000;

let noticeTimer = 0;

export function notify(text: string, failed = false): void {
  announce("notice", text);
  find("notice").classList.toggle("failed", failed);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => announce("notice", ""), NOTICE_MS);
}

/** Takes the words of `flotilla ctl`, and what to say once it is done. Resolves with whether it is. */
export async function send(command: string[], done: string, path = "api/command") {
  try {
    const { note } = await ask<{ note?: string }>(path, { command });
    notify(note ?? done);
    return true;
  } catch (error) {
    const refused = error instanceof Refusal && error.status < 500;
    const cause = error instanceof Refusal ? error.message : "no answer";
    const unsure = `"${command[0]}" is not confirmed: ${cause}. Check the events.`;
    notify(refused ? `Refused: ${error.message}` : unsure, true);
    return false;
  }
}

/** Resolves with whether the dialog was closed by its main button. */
export function submitted(id: string): Promise<boolean> {
  const dialog = find<HTMLDialogElement>(id);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

export function confirmed(question: string, answer: string): Promise<boolean> {
  setText(find("question"), question);
  setText(find("yes"), answer);
  return submitted("confirm-dialog");
}

/** The second click of a double one would repeat the command, or undo it. */
export function onPress(button: HTMLElement, action: () => unknown): void {
  button.onclick = ({ detail }) => void (detail < 2 && action());
}

/** Disables the control if there is a reason to, and shows the reason on it. */
export function allow(id: string, obstacle: string | false | undefined): void {
  const control = find<HTMLButtonElement>(id);
  control.disabled = !!obstacle;
  control.title = obstacle || "";
}

/** A boat's name as a pattern that matches no other. */
export const literally = (name: string) =>
  /[*?[]/.test(name) ? name.replace(/[*?[\\]/g, "\\$&") : name;
