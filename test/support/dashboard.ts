import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { type Browser, chromium } from "playwright-core";
import { packageRoot } from "../../src/common/package.js";

const OFFLINE_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

export const chromiumPath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)))
  .find(existsSync);

export const launchChromium = () => chromium.launch({ executablePath: chromiumPath, args: OFFLINE_FLAGS });

/** A page that can reach `origin` and nothing else. */
export async function confinedPage(browser: Browser, origin: string) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 960 }, serviceWorkers: "block" });
  page.setDefaultTimeout(60_000);
  await page.route(
    (url) => url.origin !== origin,
    (route) => route.abort(),
  );
  // Hermes's chat tab connects from any page, and that would start its terminal interface.
  await page.routeWebSocket(/./, () => {});
  return page;
}

/** The real `hermes dashboard`, on a home that real turns have filled. See test/hermes/support/dashboard.py. */
export async function startDashboard() {
  const host = spawn(join(packageRoot, ".venv/bin/python"), ["-m", "support.dashboard"], {
    cwd: join(packageRoot, "test/hermes"),
    stdio: ["pipe", "pipe", "inherit"],
  });
  const ended = once(host, "exit");
  const { value } = await createInterface({ input: host.stdout })[Symbol.asyncIterator]().next();
  if (!value) throw new Error("The dashboard did not start");
  return {
    ...(JSON.parse(value) as Record<"url" | "home" | "htmlTool" | "htmlMemory", string>),
    async close() {
      host.stdin.end();
      await ended;
    },
  };
}
