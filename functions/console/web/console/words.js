// Word lists, and a tester for them and the model.
import { sleep } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { figure, t } from "../shared/language.js";
import { term } from "../shared/terms.js";
import {
  button,
  card,
  choice,
  columns,
  debounced,
  field,
  form,
  hint,
  live,
  row,
  table,
  tag,
  toast,
} from "../shared/ui.js";
import { highlighted } from "./case.js";
import { address } from "./sections.js";
import { call } from "./session.js";

/** @param {string} name The list to edit; none for a new one. */
export async function words(name) {
  const test = tester();
  const lists = live(async () => {
    const { items } = await call("GET /v1/admin/wordlists");
    const rows = items.map((list) => [
      h("a", { href: address("words", list.name) }, list.name),
      tag(list.action),
      figure(list.count),
    ]);
    return [
      table(
        [t("List", "词库"), t("Action", "处理方式"), t("Entries", "词条数")],
        rows,
        t("There are no word lists yet.", "还没有词库。"),
      ),
      name && h("a", { href: "#words" }, t("New list", "新建词库")),
    ];
  });
  const saved = () => Promise.all([lists.reload(), test.reload()]);
  return columns(
    h("div", { className: "live" }, card(t("Lists", "全部词库"), lists), card(t("Tester", "测试"), test.view)),
    card(
      name || t("New list", "新建词库"),
      live(() => editor(name, saved)),
    ),
  );
}

function tester() {
  const input = h("textarea", {
    rows: 3,
    ariaLabel: t("Text to test", "待测文本"),
    placeholder: t("Type a text to see how it would be screened.", "输入文本，查看审核结果。"),
  });
  const outcome = live(async () => {
    const text = input.value;
    if (!text.trim()) return null;
    const { verdict, scores, matches } = await call("POST /v1/admin/moderation/check", {}, { text });
    return [
      row(
        tag(verdict),
        Object.entries(scores).map(([category, score]) => hint(`${term(category)} ${score.toFixed(2)}`)),
      ),
      h("p", { className: "writing" }, highlighted(text, matches)),
      matches.length > 0 &&
        table(
          [t("Entry", "词条"), t("List", "词库"), t("Action", "处理方式")],
          matches.map((match) => [match.word, match.list, tag(match.verdict)]),
        ),
    ];
  });
  input.oninput = debounced(outcome.reload);
  return { view: [input, outcome], reload: outcome.reload };
}

/**
 * Pasted lists often have several words on a line. Saved as one entry, those words would pass unnoticed.
 * @param {string} text @param {string[]} saved The list's entries so far, which are taken as they are.
 */
function entriesIn(text, saved) {
  const known = new Set(saved);
  const entries = text.split("\n").map((line, index) => {
    const entry = line.trim();
    if (known.has(entry)) return entry;
    const bare = entry.replace(/[,，、|｜;；\s]+$/, "");
    if (/^#+(\s|$)/.test(bare)) return "";
    if (!/[,，、|｜;；\t]|^\["/.test(bare)) return bare;
    throw new Error(
      t(
        `Line ${index + 1} seems to hold several entries: ${entry.slice(0, 40)}. Put each on a line of its own.`,
        `第 ${index + 1} 行似乎有多个词条：${entry.slice(0, 40)}。请每行只写一个。`,
      ),
    );
  });
  return entries.filter(Boolean);
}

/** @param {string} existing @param {() => Promise<unknown>} saved */
async function editor(existing, saved) {
  const list = existing ? await call("GET /v1/admin/wordlists/{name}", { name: existing }) : null;
  const name = h("input", { value: existing, required: true });
  const action = choice(["hold", "block", "allow"], list?.action);
  const category = h("input", { value: list?.category ?? "", placeholder: "spam" });
  const homophones = h("input", { type: "checkbox", checked: list?.homophones ?? true });
  const entries = h("textarea", { rows: 12, value: list?.words?.join("\n") ?? "" });
  const save = async () => {
    const wanted = name.value.trim();
    const isTaken = !list && (await call("GET /v1/admin/wordlists")).items.some((other) => other.name === wanted);
    if (isTaken)
      throw new Error(t("There is a list of that name. Open it to change it.", "已有同名词库，请打开它再修改。"));
    const words = entriesIn(entries.value, list?.words ?? []);
    const chosen = /** @type {"hold" | "block" | "allow"} */ (action.value);
    const { count } = await call(
      "PUT /v1/admin/wordlists/{name}",
      { name: wanted },
      { action: chosen, words, category: category.value || null, homophones: homophones.checked },
    );
    toast(t(`Saved. Entries: ${count}`, `已保存 ${count} 个词条`));
    return list ? saved() : location.assign(address("words", wanted));
  };
  const remove = () =>
    call("DELETE /v1/admin/wordlists/{name}", { name: existing }).then(() => location.assign("#words"));
  const fields = [
    row(
      !list && field(t("Name", "名称"), name),
      field(t("Action", "处理方式"), action),
      field(t("Category", "类别"), category),
    ),
    field(t("Entries, one on each line", "词条，每行一个"), entries),
    h("label", {}, homophones, t("Hold homophones and pinyin too", "谐音和拼音也送审")),
  ];
  const deletion =
    list &&
    button(term("delete"), remove, {
      kind: "danger",
      question: t(`Delete the list ${existing}?`, `确定删除词库 ${existing} 吗？`),
    });
  return [form(t("Save", "保存"), save, fields, deletion), list && list.action !== "allow" && rescans(existing)];
}

const RESCAN_DAYS = 7;
const RESCAN_POLL_MS = 1000;

/** @param {string} name */
function rescans(name) {
  const outcome = h("div", { className: "live", role: "status" });
  /** @param {boolean} dry_run */
  const start = async (dry_run) => {
    let rescan = await call("POST /v1/admin/wordlists/{name}/rescans", { name }, { days: RESCAN_DAYS, dry_run });
    for (;;) {
      const { id, done, checked, matched, items } = rescan;
      const progress =
        t(`${checked} checked, ${matched} matched`, `已检查 ${checked} 条，命中 ${matched} 条`) + (done ? "" : "…");
      fill(
        outcome,
        h("p", {}, progress),
        row(items.map((item, index) => h("a", { href: address("lookup", item) }, `#${index + 1}`))),
      );
      if (done || !outcome.isConnected) return;
      await sleep(RESCAN_POLL_MS);
      rescan = await call("GET /v1/admin/moderation/rescans/{id}", { id });
    }
  };
  const question = t("What matches will be held or rejected. Go on?", "命中的内容将被送审或驳回，继续吗？");
  return [
    h("h3", {}, t("Apply to the last seven days", "回扫最近七天")),
    row(
      button(term("dry_run"), () => start(true)),
      button(t("Apply", "执行"), () => start(false), { question }),
    ),
    outcome,
  ];
}
