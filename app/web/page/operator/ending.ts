// The panel that a finished mission gets: who is still out, and the results.
import { announce, find, make, setText } from "../dom";
import { figure, named } from "../numbers";
import type { Ending } from "../types";
import { confirmed, notify, onPress } from "./commands";
import { showStage } from "./outlook";
import { ask, askForFile, hasToken } from "./server";

const KEEP_DOWNLOAD_MS = 60_000;

const sizeText = (bytes: number) =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${figure(bytes / 1e6, 2)} MB`;

const isReport = ({ name }: { name: string }) => name === "report.html";

/** A link cannot carry the token, so the file is fetched first. */
async function saveWithToken({ href, download }: HTMLAnchorElement): Promise<void> {
  try {
    const url = URL.createObjectURL(await askForFile(href));
    Object.assign(make("a"), { href: url, download }).click();
    setTimeout(() => URL.revokeObjectURL(url), KEEP_DOWNLOAD_MS);
  } catch {
    notify(`${download} could not be fetched.`, true);
  }
}

function linkTo({ name, bytes }: Ending["files"][number]): HTMLElement {
  const link = make("a", "", name);
  link.href = `page/files/${name.split("/").map(encodeURIComponent).join("/")}`;
  link.download = name.slice(name.lastIndexOf("/") + 1);
  link.onclick = (event) => {
    if (!hasToken()) return;
    event.preventDefault();
    void saveWithToken(link);
  };
  return make("li", "", link, sizeText(bytes));
}

async function closeServer(): Promise<void> {
  if (!(await confirmed("Close the server? The results stay in their folder.", "Close"))) return;
  await ask("page/close", {}).catch(() => notify("The server did not answer.", true));
}

/** `isUp` is whether the server still answers. */
export function showEnding({ still_out, summary, serving, files, folder }: Ending, isUp: boolean) {
  const offered = isUp && serving && summary !== null;
  showStage("finished");
  announce("link", "");
  find("outlook").hidden = true;
  find("ending").hidden = false;
  const stored = `The results are in ${folder}, where the server ran. Open report.html first.`;
  const unwritten = isUp ? "Writing the results…" : "The server has gone. Its terminal says why.";
  setText(find("ending-text"), summary === null ? unwritten : offered ? "" : stored);
  const out = still_out.map(({ name, state }) => ({ name: `${name} (${state})` }));
  const advice = `The map shows where ${out.length > 1 ? "each" : "it"} was last heard.`;
  announce("still-out", out.length ? `Still out: ${named(out, 10)}. ${advice}` : "");
  setText(find("summary"), summary ?? "");
  find("summary-fold").hidden = !summary;
  find("downloads").hidden = find("close-server").hidden = !offered;
  if (offered && !find("downloads").childElementCount)
    find("downloads").append(...[...files].sort((a, b) => +isReport(b) - +isReport(a)).map(linkTo));
  onPress(find("close-server"), closeServer);
}
