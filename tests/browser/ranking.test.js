import assert from "node:assert/strict";
import { test } from "node:test";
import { press, sees, settled, start, token } from "./support.js";

const site = await start();
const [keeper, brewer] = [token("keeper", "operator"), token("brewer", "operator")];
const weights = async (id) => (await site.operator("GET", `/v1/admin/sections/${id}/ranking`)).weights;
const listed = (page, name) => page.getByRole("list", { name }).locator("bdi").allTextContents();
async function hotTitles() {
  await site.advance();
  return (await site.anonymous("GET", "/v1/feed?sort=hot")).items.map((post) => post.title);
}

test("a slider previews an order, applying it gives readers that order, and it can be undone", async (t) => {
  const before = await hotTitles();
  const page = await site.signIn(t, keeper, "weights");
  await page.getByRole("list", { name: "After" }).waitFor();
  assert.deepEqual(await listed(page, "After"), before);
  const lastPreview = page.waitForResponse(
    (response) => response.url().includes("/preview") && response.request().postDataJSON().decay_base === 0.98,
  );
  await page.getByRole("slider", { name: "Like weight" }).fill("2.9");
  await page.getByRole("spinbutton", { name: "Left after an hour" }).fill("0.98");
  await sees(page, "It halves in 34.31 hours.");
  await sees(page, "▲");
  await lastPreview;
  await settled(page);
  const after = await listed(page, "After");
  assert.notDeepEqual(after, before);
  assert.deepEqual([await listed(page, "Before"), await hotTitles()], [before, before]);

  await press(page, "Apply");
  await sees(page, "Version 1: Active");
  assert.deepEqual(await hotTitles(), after);
  await press(page, "Undo the last change");
  await sees(page, "Version 2: Active");
  assert.deepEqual(await hotTitles(), before);
});

test("a large change waits for a second operator", async (t) => {
  const first = await site.signIn(t, keeper, "weights/tea");
  await first.getByRole("slider", { name: "Comment weight" }).fill("15");
  await sees(first, "needs a second operator: Comment weight 3 → 15");
  await press(first, "Apply");
  await press(first, "Approve");
  await sees(first, "Another operator must approve");
  assert.equal((await weights("tea")).comment_weight, 3);

  const second = await site.signIn(t, brewer, "weights/tea");
  await press(second, "Approve");
  await sees(second, "keeper, approved by brewer");
  assert.equal((await weights("tea")).comment_weight, 15);
});

test("an experiment is started and stopped", async (t) => {
  const page = await site.signIn(t, keeper, "experiments/city");
  await page.getByLabel("Comment weight").nth(1).fill("6");
  await press(page, "Start");
  await sees(page, "b: Comment weight 6");
  await press(page, "Stop");
  await page.locator(".tag.ended").waitFor();
});
