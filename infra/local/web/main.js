// The demo: a small client of the API, as a host app would write it.
import { client } from "/assets/shared/api.js";
import { fill, h } from "/assets/shared/dom.js";
import { languageSwitch, t, when } from "/assets/shared/language.js";
import { button, card, field, hint, live, row, toast } from "/assets/shared/ui.js";
import { notifications, points } from "./points.js";
import { composer, people, postList } from "./posts.js";
import { timeline } from "./timeline.js";

/** @typedef {{ user: string, token: string, call: ReturnType<typeof client>, settle: () => Promise<void> }} Session */

/** @type {(list: string) => HTMLOptionElement[]} */
const listed = (list) => [...(document.getElementById(list)?.querySelectorAll("option") ?? [])];
const [members, operators] = [listed("members"), listed("operators")];

/** One of the local stack's controls. @param {string} method @param {string} path @param {object} [body] */
async function control(method, path, body) {
  const response = await fetch(`/_local/${path}`, { method, body: JSON.stringify(body) });
  if (!response.ok) throw new Error((await response.json()).detail);
  return response.json();
}

const picker = h(
  "select",
  // What the last user did reaches the next one first.
  { onchange: () => control("POST", "drain").finally(show) },
  members.map(({ label, value }) => new Option(label, value)),
);
const main = h("main");
let feed = "hot";

async function moveToTomorrow() {
  await control("POST", "drain");
  const { now } = await control("GET", "clock");
  await control("PUT", "clock", { now: new Date(Date.parse(now) + 86_400_000).toISOString() });
  await control("POST", "run/daily-points");
  await control("POST", "run/score-aggregate");
  toast(t("A day has passed, and its points are settled.", "一天过去了，积分已结算。"));
  show();
}

/** @param {HTMLOptionElement} operator */
function openConsole({ dataset }) {
  sessionStorage.setItem("teahouse-token", dataset.token ?? "");
  location.assign("/console");
}

function show() {
  const token = members[picker.selectedIndex]?.dataset.token ?? "";
  /** @type {Session} */
  const session = {
    user: picker.value,
    token,
    call: client(location.origin, () => token),
    async settle() {
      await control("POST", "run/score-aggregate");
      await Promise.all([standing.reload(), news.reload()]);
    },
  };
  const [standing, news] = [live(() => points(session)), live(() => notifications(session))];
  const titles = { hot: t("Hot", "热榜"), timeline: t("Following", "关注"), new: t("Newest", "最新") };
  const posts = live(async () => {
    const tabs = Object.entries(titles).map(([id, title]) =>
      Object.assign(
        button(title, () => showFeed(id)),
        { ariaPressed: String(id === feed) },
      ),
    );
    return [row(tabs), feed === "timeline" ? timeline(session) : postList(session, feed)];
  });
  /** @param {string} id */
  const showFeed = (id) => {
    feed = id;
    return posts.reload();
  };
  const clock = live(async () =>
    hint(t("On this stack it is ", "当前模拟时间："), when((await control("GET", "clock")).now)),
  );
  const side = [
    card(
      t("Points", "积分"),
      standing,
      clock,
      row(button(t("Move to tomorrow", "快进到明天"), moveToTomorrow, { kind: "primary" })),
    ),
    card(t("Notifications", "通知"), news),
    card(
      t("People", "成员"),
      live(() =>
        people(
          session,
          members.map(({ value }) => value),
          () => feed === "timeline" && posts.reload(),
        ),
      ),
    ),
    card(
      t("Console", "控制台"),
      hint(
        t(
          "Tune the hot list, or review what was held. A large change needs both operators.",
          "调整热榜权重，或审核被拦下的内容。大幅变更需要两位运营。",
        ),
      ),
      row(
        operators.map((operator) =>
          button(t(`Open as ${operator.label}`, `以 ${operator.label} 进入`), () => openConsole(operator)),
        ),
      ),
    ),
  ];
  fill(
    main,
    h(
      "div",
      { className: "live" },
      card(
        "",
        live(() => composer(session, () => showFeed("timeline"))),
      ),
      posts,
    ),
    h("aside", { className: "live" }, side),
  );
}

const brand = h(
  "h1",
  { className: "brand" },
  h("img", { src: "/assets/shared/icon.svg", alt: "", width: 26, height: 26 }),
  "Teahouse",
);
fill(document.body, h("header", {}, brand, field(t("You are", "当前用户"), picker), languageSwitch()), main);
show();
