// A server, with the host's page open on a laptop.

import { LAPTOP } from "./browser.js";
import { until } from "./programs.js";
import { startServer } from "./server.js";

export async function hosting(t, device, name) {
  const server = await startServer(t, name);
  const host = await (await device(t, LAPTOP)).visit(server.hostUrl);
  const scenario = () => server.room("GET", "scenario");
  const untilScenario = (what, holds) => until(what, async () => holds(await scenario()));
  return { server, host, scenario, untilScenario };
}
