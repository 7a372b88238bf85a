import assert from "node:assert/strict";
import { test } from "node:test";
import { press, sees, start, token } from "./support.js";

const site = await start();
const keeper = token("keeper", "operator");

test("rules and levels are edited", async (t) => {
  const page = await site.signIn(t, keeper, "rules");
  await page.getByRole("row", { name: "Share" }).getByLabel("Points").fill("3");
  await press(page, "Save");
  await sees(page, "Share 3, up to 5");
  await page.getByRole("link", { name: "Levels" }).click();
  const before = (await site.operator("GET", "/v1/admin/levels")).levels;
  await press(page, "Add a level");
  await press(page, "Save");
  await sees(page, /^Saved\.$/);
  const after = (await site.operator("GET", "/v1/admin/levels")).levels;
  assert.deepEqual([after.slice(0, -1), after.length], [before, before.length + 1]);
});

test("an adjustment is booked", async (t) => {
  const page = await site.signIn(t, keeper, "ledger/longjing");
  await page.getByLabel("Points, plus or minus").fill("-4");
  await page.getByLabel("Reason").fill("Counted twice");
  await press(page, "Book");
  await page.getByRole("row", { name: "longjing -4 Counted twice keeper" }).waitFor();
});

test("a dry run shows what a repair then does, and a settlement can be run again", async (t) => {
  const page = await site.signIn(t, keeper, "settlement");
  const totals = async () =>
    (await site.anonymous("GET", "/v1/leaderboards/all_time")).items.reduce((sum, it) => sum + it.points, 0);
  const before = await totals();
  await page.getByRole("row", { name: /^Post/ }).getByLabel("Points").fill("6");
  await press(page, "Dry run");
  const gain = Number((await page.getByText("Users whose total changes").textContent()).match(/Post \+(\d+)/)[1]);
  assert.equal(await totals(), before);
  await page.getByLabel("Reason").fill("The rule was wrong");
  await press(page, "Repair");
  await sees(page, "is repaired");
  await Promise.all([page.waitForResponse(/rerun$/), press(page, "Run again")]);
  await site.advance();
  assert.equal(await totals(), before + gain);
});

test("a settlement is stopped and resumed", async (t) => {
  const page = await site.signIn(t, keeper, "settlement");
  await press(page, "Stop today's before it starts");
  await press(page, "Resume");
  await page.locator(".tag.waiting").waitFor();
});

test("the degrade level and a rate limit are set, and a dead letter is sent back", async (t) => {
  // A message that no worker can read, sent as a function would send it.
  const sent = await fetch(`${site.url}/_local/aws/`, {
    method: "POST",
    headers: {
      authorization: "AWS4-HMAC-SHA256 Credential=admin/0/us-east-1/sqs/aws4_request",
      "x-amz-target": "AmazonSQS.SendMessageBatch",
    },
    body: JSON.stringify({
      QueueUrl: "http://127.0.0.1/000000000000/TallyQueue",
      Entries: [{ Id: "0", MessageBody: "not JSON" }],
    }),
  });
  assert.ok(sent.ok);
  assert.deepEqual(await site.anonymous("POST", "/_local/drain"), { dead_letters: 1 });
  const page = await site.signIn(t, keeper, "health");
  await press(page.getByRole("row", { name: /^Tally/ }), "Redrive");
  await sees(page, "Sent back: 1");
  await page.getByLabel("Stop ranking comments").check();
  await press(page, "Switch");
  await sees(page, "Level 1 holds");
  const like = page.getByRole("row", { name: "Like" });
  await like.getByLabel("Burst").fill("50");
  await like.getByLabel("Then each minute").fill("");
  await press(page, "Save");
  await sees(page, "Like: give both numbers");
  await like.getByLabel("Then each minute").fill("20");
  await press(page, "Save");
  await sees(page, /^Saved\.$/);
  assert.deepEqual((await site.operator("GET", "/v1/admin/rate-limits")).like, { burst: 50, per_minute: 20 });
});

test("a page that cannot load says so, and can be tried again", async (t) => {
  const page = await site.signIn(t, keeper, "bans");
  await page.route("**/v1/admin/levels", (route) => route.abort());
  await page.getByRole("link", { name: "Levels" }).click();
  await sees(page.getByRole("alert"), "No connection.");
  await page.unrouteAll();
  await press(page, "Try again");
  await sees(page, "Add a level");
});
