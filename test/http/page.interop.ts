/** Needs `chromium` and `promtool` on the PATH. Set SCREENSHOT to a file name to keep a picture of the page. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { createHttpHandler } from "@pocketzoo/peer/http";
import { startTestEnsemble } from "@pocketzoo/testing";
import { chromium } from "playwright-core";

const NAME = `<img src=x onerror="document.title='owned'">&amp;#?`;
const DATA = "</pre><script>document.title='owned'</script><b>bold</b>";

async function serve(t) {
  const zoo = await startTestEnsemble({ size: 3, observers: 1 });
  const server = createServer(createHttpHandler(zoo.peer(1))).listen(0, "127.0.0.1");
  t.after(() => server.close() && zoo.close());
  await once(server, "listening");
  return { zoo, zk: await zoo.connect({ peer: 1 }), url: `http://127.0.0.1:${server.address().port}/ops/zoo/` };
}

test("promtool accepts the metrics", async (t) => {
  const input = await (await fetch(`${(await serve(t)).url}metrics`)).text();
  assert.match(input, /^pocketzoo_ready 1$/m);
  execFileSync("promtool", ["check", "metrics"], { input });
});

test("the page shows peers, plots and nodes, keeps HTML as text, and leaves no session", async (t) => {
  const { zoo, zk, url } = await serve(t);
  await zk.create(`/${NAME}`, DATA);
  await zk.create(`/${NAME}/${NAME}`);
  const load = setInterval(() => Promise.allSettled([zk.set("/", "v"), zk.get("/"), zk.get("/")]), 5);
  t.after(() => clearInterval(load));
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1200, height: 900 } });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));

  await page.goto(url);
  await page.getByRole("link", { name: NAME }).click();
  await page.getByText(DATA).waitFor();
  assert.deepEqual(await page.locator("#children a").allTextContents(), [NAME]);
  assert.equal(await page.locator("img, b, #node script").count(), 0);
  assert.equal((await zoo.peer(1).metrics()).sessions, 2);

  await zoo.stop(4);
  await page.locator("#peers .unreachable").waitFor();
  await page.locator('#latency path.second[d*="L"]').waitFor({ state: "attached" });
  assert.match(await page.locator("#throughput span.second").textContent(), /^writes [1-9]/);
  assert.equal(await page.locator("#peers .leading").count(), 1);
  assert.deepEqual(faults, []);

  while ((await zoo.peer(1).metrics()).sessions > 1) await page.waitForResponse(/status/);
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT, fullPage: true });
});
