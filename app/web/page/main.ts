import { find } from "./dom";
import { followMission } from "./live";
import { showReport } from "./replay";
import type { Report } from "./types";

const report = find("report").textContent;
if (report) showReport(JSON.parse(report) as Report);
else void followMission();
