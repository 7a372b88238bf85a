/** @import { Schemas } from "/assets/shared/types.js" */
/** @import { Session } from "./main.js" */
import { h } from "/assets/shared/dom.js";
import { figure, t } from "/assets/shared/language.js";
import { term } from "/assets/shared/terms.js";
import { empty, hint } from "/assets/shared/ui.js";

/** @type {(entries: Schemas["PointsLine"][]) => string} */
const lines = (entries) => entries.map(({ action, points }) => `${term(action)} ${points}`).join(" · ");

/** @param {Session} session */
export async function points({ call }) {
  const { total, level, today, today_entries } = await call("GET /v1/me/points");
  return h(
    "div",
    {},
    h(
      "p",
      {},
      h("strong", { className: "total" }, figure(total)),
      t(` level ${level} · ${today} more today`, ` ${level} 级 · 今日待结算 ${today}`),
    ),
    hint(lines(today_entries)),
  );
}

/** @param {Schemas["News"]} news */
function inWords(news) {
  if (news.kind === "daily_report")
    return [
      t(`Daily report for ${news.day}: ${news.points} points`, `${news.day} 日报：${news.points} 积分`),
      hint(lines(news.entries)),
    ];
  if (news.kind === "level_up") return t(`You have reached level ${news.level}`, `你升到了 ${news.level} 级`);
  if (news.kind === "moderation") return t(`A moderation result: ${term(news.stage)}`, `审核结果：${term(news.stage)}`);
  const first = news.actors[0]?.name ?? news.actors[0]?.id;
  const who = news.count > 1 ? t(`${first} and ${news.count - 1} more`, `${first} 等 ${news.count} 人`) : first;
  const did = {
    reply: t("replied", "回复了你"),
    mention: t("mentioned you", "提到了你"),
    like: t("liked", "赞了你"),
    follow: t("followed you", "关注了你"),
  };
  return [`${who} ${did[news.kind]}`, news.excerpt && hint(news.excerpt)];
}

/** @param {Session} session */
export async function notifications({ call }) {
  const { items } = await call("GET /v1/me/notifications", { limit: 4 });
  return items.length > 0
    ? items.map((news) => h("div", {}, inWords(news)))
    : empty(t("No notifications.", "暂无通知。"));
}
