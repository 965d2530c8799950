import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser, Locator, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { talaria } from "./support/cli.js";
import { chromiumPath, confinedPage, launchChromium, startDashboard } from "./support/dashboard.js";

let dashboard: Awaited<ReturnType<typeof startDashboard>>;
beforeAll(async () => {
  dashboard = await startDashboard();
}, 300_000);
afterAll(() => dashboard?.close());

const config = () => readFileSync(join(dashboard.home, "config.yaml"), "utf8");

describe("the routes", () => {
  const post = (route: string, body: unknown, token?: string) =>
    fetch(`${dashboard.url}/api/plugins/talaria/${route}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(token && { "X-Hermes-Session-Token": token }) },
      body: JSON.stringify(body),
    });
  const signedIn = async (route: string, body: unknown = {}) => {
    const token = /__HERMES_SESSION_TOKEN__="([^"]+)"/.exec(await (await fetch(dashboard.url)).text())?.[1];
    const response = await post(route, body, token);
    return { status: response.status, body: await response.json() };
  };

  test("refuse a request with no token, or a wrong one", async () => {
    const before = config();
    for (const route of ["health", "rules", "startDryRun"]) {
      expect((await post(route, {})).status).toBe(401);
      expect((await post(route, {}, "wrong")).status).toBe(401);
    }
    expect(config()).toBe(before);
    expect((await signedIn("rules")).status).toBe(200);
  });

  test.each([
    ["figures", { range: "1y" }, 400, "range"],
    ["moveTool", { entry: "cli", tool: "termnal", move: "pin" }, 404, 'Did you mean "terminal"'],
    ["applyAdvice", { id: "stale" }, 400, "has changed"],
    ["settings", {}, 404, "no action"],
    ["constructor", {}, 404, "no action"],
    ["rules?profile=nobody", {}, 404, "no profile"],
    ["rules?profile=a/b", {}, 400, "profile name"],
  ])("name the cause of a refusal: %s", async (route, args, status, cause) => {
    expect(await signedIn(route, args)).toEqual({ status, body: { detail: expect.stringContaining(cause) } });
  });

  test("give the figures that the command line gives", async () => {
    const { total } = (await signedIn("figures", { range: "24h" })).body;
    expect(total).toEqual(talaria(dashboard.home, ["usage", "--json"]).json().total);
    expect(total.usage.requests).toBe(26);
    expect(total.usage.costUsd).toBeGreaterThan(0);
    expect(talaria(dashboard.home, ["decisions"]).stdout).toMatch(/on telegram: slimmed.*scores: <img/s);
  });
});

describe.skipIf(!chromiumPath && process.env.CI !== "true")("the page (needs Chromium on PATH)", () => {
  let browser: Browser;
  let page: Page;
  const crashes: Error[] = [];

  beforeAll(async () => {
    browser = await launchChromium();
    page = await confinedPage(browser, dashboard.url);
    page.on("pageerror", (error) => crashes.push(error));
  });
  afterAll(() => browser?.close());
  afterEach(async () => {
    expect(crashes.splice(0)).toEqual([]);
    expect(await page.evaluate("window.injected")).toBeUndefined();
    expect(await page.locator(".talaria :is(img, script, u)").count()).toBe(0);
  });

  const panel = (name: string) => page.getByRole("region", { name, exact: true });
  const press = (within: Locator | Page, name: string) => within.getByRole("button", { name, exact: true }).click();
  const show = (name: string) => page.getByRole("tab", { name }).click();
  const sees = (within: Locator | Page, text: string | RegExp) => within.getByText(text).first().waitFor();
  const open = (profile = "") => page.goto(`${dashboard.url}/talaria${profile && `?profile=${profile}`}`);

  async function choose(label: string, option: string) {
    await page.getByRole("group", { name: label }).getByRole("combobox").click();
    await page.getByRole("option", { name: option }).click();
  }

  async function keepScreenshot(name: string) {
    const folder = process.env.SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${name}.png`) });
  }

  test("charts real turns, and marks the estimates", async () => {
    await open();
    await sees(panel("Lanes"), "read: on");
    expect(await panel("Lanes").innerText()).not.toMatch(/fault|off/);
    for (const lane of ["read", "search", "shell"])
      await sees(panel("Tool latency by lane"), new RegExp(`${lane} [\\d.]+ m?s`));
    const { usage } = talaria(dashboard.home, ["usage", "--json"]).json().total;
    await sees(panel("Schema tokens"), `saved ${usage.savedTokens.toLocaleString("en-US")}`);
    await sees(panel("Prompt tokens"), `read from the cache ${usage.cacheReadTokens.toLocaleString("en-US")}`);
    await sees(panel("Cost"), /cost \$0\.\d/);
    const marks = ["Schema tokens", "Cost", "Prompt tokens"].map((name) => panel(name).getByText("estimate").count());
    expect(await Promise.all(marks)).toEqual([1, 1, 0]);
    await keepScreenshot("overview");
    await panel("Cost").locator(".talaria-period").first().hover();
    await sees(panel("Cost"), "cost –");
  });

  test("shows decisions and tools as text, and pins and blocks for one entry point", async () => {
    const before = config();
    await show("Tools");
    await choose("Entry point", "telegram");
    await panel("Recent decisions").locator("summary").click();
    await sees(panel("Recent decisions").getByRole("row").filter({ hasText: dashboard.htmlTool }), /0\.\d{3}|1\.000/);
    await page.getByLabel("A first message").fill("feed my axolotl");
    await press(page, "Try");
    await sees(panel("Try a prompt").getByRole("row").filter({ hasText: dashboard.htmlTool }), "listed");
    await keepScreenshot("tools");

    const index = panel("Tool index");
    const standing = (entry: string) =>
      talaria(dashboard.home, ["index", "--entry", entry, "--json"])
        .json()
        .find(({ name }: { name: string }) => name === dashboard.htmlTool).standing;
    await page.getByLabel("Search the tools").fill("AXOLOTL");
    await press(index, "pin");
    await sees(index, "pinned");
    expect([standing("telegram"), standing("cli")]).toEqual(["always", "ranked"]);
    await press(index, "block");
    await sees(index, "blocked");
    expect(standing("telegram")).toBe("excluded");
    await keepScreenshot("tools-blocked");
    await press(index, "unblock");
    await press(index, "unpin");
    await sees(index, "ranked");
    expect(config()).toBe(before);
  });

  test("starts a dry run, applies the advice, and rolls both back around a later edit", async () => {
    const before = config();
    await show("Set-up");
    await press(page, "Start the dry run");
    await sees(page, "The dry run is on");
    await sees(page, "Pin todo for cli: 5 of 5 conversations called it.");
    await sees(page.locator(".talaria-added"), "- todo");
    await keepScreenshot("setup");
    await press(page, "Back up and apply");
    await sees(page, "The settings fit this use");
    expect(config()).toMatch(/dry_run: true.*- todo/s);
    appendFileSync(join(dashboard.home, "config.yaml"), "timezone: UTC # later\n");
    await press(page, "Roll back");
    await sees(page, "The last change was the start of the dry run");
    await press(page, "Roll back");
    await sees(page, "There is no change to undo");
    expect(config()).toBe(`${before}timezone: UTC # later\n`);
  });

  test("draws a turn as a timeline", async () => {
    await show("Traces");
    await sees(panel("Timeline").getByRole("row").filter({ hasText: "missing.txt" }), "failed");
    await sees(panel("Timeline"), "Never use <i>italics</i> in replies");
    const bars = await panel("Timeline").locator(".talaria-track i").all();
    const starts = await Promise.all(bars.map(async (bar) => (await bar.boundingBox())?.x ?? 0));
    expect(starts).toHaveLength(6);
    expect(starts.at(-1)).toBeGreaterThan(starts[0] as number);
    await keepScreenshot("traces");
    await panel("Turns").getByRole("button", { name: "telegram" }).click();
    await sees(page, "This turn called no tool.");
  });

  test("searches and deletes memories and rules", async () => {
    await show("Memory");
    await sees(panel("Memories"), "Miso");
    await keepScreenshot("memory");
    await page.getByLabel("Search the memories").fill("staging banner");
    await press(page, "Search");
    await page.getByText("Miso").waitFor({ state: "detached" });
    await sees(panel("Memories"), dashboard.htmlMemory);
    await page.getByLabel("Search the rules").fill("italics");
    for (const [name, none] of [
      ["Memories", "No memory matches."],
      ["Rules", "No rule matches."],
    ] as const) {
      await press(panel(name), "Delete");
      await press(panel(name), "Delete for good");
      await sees(panel(name), none);
    }
    const texts = (kind: string) => talaria(dashboard.home, [kind, "list"]).stdout;
    expect(texts("memory")).toContain("Miso");
    expect(texts("memory") + texts("rules")).not.toMatch(/banner|italics/);
  });

  test("follows the profile switcher, and has words for each empty view", async () => {
    await page.goto(`${dashboard.url}/logs?profile=fresh`);
    await page.getByRole("link", { name: "Talaria" }).click();
    await sees(panel("Schema tokens"), "No request was made");
    await sees(page, "No tool call was traced");
    await keepScreenshot("empty");
    for (const [view, words] of [
      ["Tools", "No tools have been seen yet"],
      ["Set-up", "Advice needs 5 conversations"],
      ["Traces", "No turn has been traced"],
      ["Memory", "There are no memories"],
    ] as const) {
      await show(view);
      await sees(page, words);
    }
    await page.getByRole("combobox").filter({ hasText: "fresh" }).click();
    await page.getByRole("option", { name: "default" }).click();
    await sees(panel("Schema tokens"), /saved \d/);
  });

  test("gives the reason for a lane that is off, and for each error", async () => {
    await open("partial");
    await sees(panel("Lanes"), "shell, write: turned off by talaria.shell.enabled");

    await open("mistyped");
    await sees(panel("Lanes"), "read: fault");
    await sees(page.getByRole("alert"), 'Did you mean "top_k"?');
    await keepScreenshot("error");

    await open("without");
    await sees(page.getByRole("alert"), "turned off in this profile by plugins.enabled");
    await sees(panel("Lanes"), "All lanes: turned off by plugins.enabled");
    expect(existsSync(join(dashboard.home, "profiles/without/talaria"))).toBe(false);

    const state = join(dashboard.home, "profiles/damaged/talaria");
    mkdirSync(state, { recursive: true });
    writeFileSync(join(state, "../config.yaml"), config());
    writeFileSync(join(state, "talaria.db"), "not a database".repeat(500));
    await open("damaged");
    await sees(page.getByRole("alert"), "talaria.db");

    await page.route("**/api/plugins/talaria/**", (route) => route.abort());
    await press(page, "Refresh");
    await sees(page.getByRole("alert"), "The dashboard did not answer");
  });
});
