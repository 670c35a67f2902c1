import { Controls } from "./controls";
import { Dashboard } from "./dashboard";
import { announce, find, setText } from "./dom";
import { ask, askForToken, Refusal } from "./server";
import type { Maps, News, Setting } from "./types";

const POLL_MS = 400;
const RETRY_MS = 1500;
const QUIET_MS = 3500;

function showLink(state: string, message = ""): void {
  const up = !["link down", "finished", "stopped"].includes(state);
  find("stage").dataset.stage = state;
  setText(find("stage"), state);
  announce("link", message);
  document.body.classList.toggle("cut-off", state === "link down");
  for (const set of document.querySelectorAll<HTMLFieldSetElement>(".commands")) set.disabled = !up;
}

/** Follows one run of the coordinator. Each request waits for the last, so none pile up. */
class Follower {
  private readonly dashboard: Dashboard;
  private readonly controls: Controls;
  private next = 0;
  private mapsVersion = 0;
  ended = false;

  constructor(
    private readonly run: string,
    setting: Setting,
  ) {
    this.dashboard = new Dashboard(setting, true);
    this.controls = new Controls(this.dashboard);
  }

  /** Resolves with how long to wait before the next call. */
  async catchUp(): Promise<number> {
    const news = await ask<News>(`page/news?after=${this.next}`);
    if (news.run !== this.run) {
      location.reload();
      return RETRY_MS;
    }
    const { dashboard } = this;
    dashboard.history.add(news.history);
    this.next = news.next;
    if (news.more) return 0;
    if (news.maps !== this.mapsVersion) {
      dashboard.maps = await ask<Maps>("page/maps");
      this.mapsVersion = news.maps;
    }
    const { fleet } = news;
    if (!fleet) return this.end();
    // A boat's report leaves out its reserve, and its track does not.
    const reserve = dashboard.setting.mission?.reserve ?? 0;
    for (const boat of fleet.boats) {
      boat.range_left_m += reserve * dashboard.history.ofBoat(boat.name).fullRange_m;
    }
    dashboard.show(fleet.time_s, fleet.boats);
    this.controls.show(fleet);
    showLink(
      fleet.stage,
      fleet.storage_failure && `The store is failing: ${fleet.storage_failure}`,
    );
    return POLL_MS + fleet.boats.length / 2;
  }

  private end(): number {
    const { history } = this.dashboard;
    const finish = history.events.find(({ kind }) => kind === "finished");
    if (!finish) throw new Refusal(503, "the coordinator has stopped");
    this.ended = true;
    this.dashboard.show(finish.time_s, history.boatsAt(Infinity));
    showLink("finished", "The mission is finished. Its folder holds report.html and the maps.");
    return RETRY_MS;
  }
}

export async function followMission(): Promise<void> {
  let follower: Follower | undefined;
  let heard = new Date();
  const showSilence = (cause: string) => {
    const since = heard.toLocaleTimeString();
    showLink("link down", `No link to the mission since ${since}: ${cause}. Reconnecting…`);
  };
  while (!follower?.ended) {
    let wait_ms = RETRY_MS;
    const quiet = setTimeout(() => showSilence("the server is slow to answer"), QUIET_MS);
    try {
      if (!follower) {
        const { run, setting } = await ask<{ run: string; setting: Setting }>("page/setting");
        follower = new Follower(run, setting);
      }
      wait_ms = await follower.catchUp();
      heard = new Date();
    } catch (error) {
      showSilence(error instanceof Refusal ? error.message : "the server cannot be reached");
      if (error instanceof Refusal && error.status === 401) {
        await askForToken();
        wait_ms = 0;
      }
    }
    clearTimeout(quiet);
    // A hidden tab gets no frames, and so asks for nothing until it is seen again.
    await new Promise((wake) => setTimeout(() => requestAnimationFrame(wake), wait_ms));
  }
}
