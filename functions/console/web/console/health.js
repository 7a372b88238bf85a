// The switches for a spike, and what is late or stuck.
import { h } from "../shared/dom.js";
import { figure, t, when } from "../shared/language.js";
import { term } from "../shared/terms.js";
import { button, card, columns, form, hint, live, numberInput, poll, table, toast } from "../shared/ui.js";
import { allSections, SITE } from "./sections.js";
import { call } from "./session.js";

const POLL_MS = 15_000;
const LIMITED = /** @type {const} */ (["comment", "edit", "report", "post", "like", "follow", "mute", "block"]);

export async function health() {
  const [queues, lists] = [live(backlogs), live(listAges)];
  poll(queues, POLL_MS, queues.reload);
  poll(lists, 4 * POLL_MS, lists.reload);
  return columns(
    h(
      "div",
      { className: "live" },
      card(t("Degrade level", "降级开关"), live(degrade)),
      card(t("Rate limits", "频率限制"), live(rateLimits)),
    ),
    h("div", { className: "live" }, card(t("Queues", "队列"), queues), card(t("Hot lists", "热榜更新"), lists)),
  );
}

async function degrade() {
  const { level } = await call("GET /v1/admin/degrade");
  const meanings = [
    t("Normal", "正常"),
    t("Stop ranking comments", "暂停评论热度排序"),
    t("Also serve comment lists from the cache", "评论列表改用缓存"),
    t("Switch comments off; posts and feeds go on", "关闭评论，帖子和信息流不受影响"),
  ];
  const radios = meanings.map((_, index) => h("input", { type: "radio", name: "level", checked: index === level }));
  const save = async () => {
    const saved = await call("PUT /v1/admin/degrade", {}, { level: radios.findIndex((radio) => radio.checked) });
    toast(t(`Level ${saved.level} holds within five seconds.`, `${saved.level} 级将在五秒内生效。`));
  };
  return form(
    t("Switch", "切换"),
    save,
    meanings.map((meaning, index) => h("label", {}, radios[index], `${index} · ${meaning}`)),
  );
}

/** Blocking a user is another word in Chinese than blocking a text. @param {string} action */
const nameOf = (action) => (action === "block" ? t("Block", "拉黑") : term(action));

async function rateLimits() {
  const limits = await call("GET /v1/admin/rate-limits");
  const optional = { required: false, placeholder: t("no limit", "不限") };
  const rows = LIMITED.map((action) => ({
    action,
    burst: numberInput(limits[action]?.burst, optional),
    rate: numberInput(limits[action]?.per_minute, { ...optional, step: "any" }),
  }));
  const save = async () => {
    const half = rows.find(({ burst, rate }) => !burst.value !== !rate.value);
    if (half)
      throw new Error(
        t(`${nameOf(half.action)}: give both numbers, or neither.`, `${nameOf(half.action)}：两项请都填写，或都留空。`),
      );
    const edited = rows.map(({ action, burst, rate }) => [
      action,
      burst.value ? { burst: burst.valueAsNumber, per_minute: rate.valueAsNumber } : null,
    ]);
    await call("PUT /v1/admin/rate-limits", {}, Object.fromEntries(edited));
    toast(t("Saved.", "已保存。"));
  };
  const headings = [t("For each user", "每位用户"), t("Burst", "连续次数"), t("Then each minute", "之后每分钟")];
  return form(
    t("Save", "保存"),
    save,
    table(
      headings,
      rows.map(({ action, burst, rate }) => [nameOf(action), burst, rate]),
    ),
  );
}

/** @param {() => Promise<void>} reload */
async function backlogs(reload) {
  const { queues } = await call("GET /v1/admin/dead-letters");
  const rows = queues.map(({ name, waiting, backlog }) => {
    const redrive = async () => {
      const { moved } = await call("POST /v1/admin/dead-letters/redrive", {}, { queue: name });
      toast(t(`Sent back: ${moved}`, `已重新投递 ${moved} 条`));
      await reload();
    };
    // CloudFormation puts the stack's name before a queue's, and a random suffix after it.
    const label = /(\w+)DeadLetters/.exec(name)?.[1] ?? name;
    return [
      label,
      figure(backlog),
      waiting > 0
        ? h("span", { className: "bad" }, figure(waiting), " ", button(t("Redrive", "重新投递"), redrive))
        : 0,
    ];
  });
  return [
    table([t("Queue", "队列"), t("Backlog", "积压"), t("Dead letters", "死信")], rows),
    hint(
      t(
        "A dead letter failed every attempt. Mend the cause, then redrive it.",
        "死信是多次重试仍失败的消息。请先排除原因，再重新投递。",
      ),
    ),
  ];
}

async function listAges() {
  const scopes = [{ id: SITE, name: t("Home", "首页") }, ...(await allSections())];
  const rows = scopes.map(async ({ id, name }) => {
    const { list } = await call("GET /v1/admin/sections/{id}/ranking", { id });
    if (!list) return [name, "–", t("Not ranked yet", "尚未排序")];
    const minutes = Math.ceil(list.overdue_seconds / 60);
    const state =
      minutes > 0
        ? h("span", { className: minutes > 5 ? "bad" : "warn" }, t(`${minutes} min overdue`, `逾期 ${minutes} 分钟`))
        : h("span", { className: "good" }, t("On time", "正常"));
    return [name, when(list.ranked_at), state];
  });
  return table([t("List", "榜单"), t("Ranked", "上次排序"), t("State", "状态")], await Promise.all(rows));
}
