// Deleting posts and comments, one or many, and undoing that.
/** @import { Child, Schemas } from "../shared/types.js" */
import { h } from "../shared/dom.js";
import { t, when } from "../shared/language.js";
import { term } from "../shared/terms.js";
import { button, hint, row, table, toast } from "../shared/ui.js";
import { address } from "./sections.js";
import { call } from "./session.js";

const EXCERPT_CHARACTERS = 160;

/** @type {(id: string) => Promise<unknown>} */
export const remove = (id) => call(id.startsWith("p_") ? "DELETE /v1/posts/{id}" : "DELETE /v1/comments/{id}", { id });

export const UNDOING = t(
  "Articles and what others wrote can be restored from the audit log for 30 days.",
  "文章和他人的内容可在 30 天内通过操作日志恢复。",
);

/** @param {Schemas["Case"]} item @param {() => Promise<void>} reload */
export function restoration({ id, restorable_until, texts }, reload) {
  const restore = async () => {
    await call("POST /v1/admin/moderation/items/{id}/restore", { id });
    toast(t("Restored.", "已恢复。"));
    await reload();
  };
  const terms =
    restorable_until && texts.length > 0
      ? t(`Its text is kept until ${when(restorable_until)}.`, `内容保留至 ${when(restorable_until)}。`)
      : t("Restoring it opens its comments again.", "恢复后将重新开放评论。");
  return row(button(term("restore"), restore, { kind: "primary" }), hint(terms));
}

/** @param {string} text */
function excerpt(text) {
  const characters = [...text];
  return (
    characters.slice(0, EXCERPT_CHARACTERS).join("") + (characters.length > EXCERPT_CHARACTERS ? "…" : "") ||
    t("No text", "无文字")
  );
}

/** A table whose rows can be ticked and deleted. @param {string[]} headings @param {{ id: string, text: string, cells: Child[] }[]} items @param {() => Promise<void>} reload */
export function removable(headings, items, reload) {
  const boxes = items.map(({ id }) => h("input", { type: "checkbox", value: id, ariaLabel: t("Select", "选择") }));
  const rows = items.map(({ id, text, cells }, index) => [
    boxes[index],
    h("a", { href: address("lookup", id), dir: "auto" }, excerpt(text)),
    ...cells,
  ]);
  const selectAll = () => {
    const checked = !boxes.every((box) => box.checked);
    for (const box of boxes) box.checked = checked;
  };
  const removeSelected = async () => {
    const ids = boxes.filter((box) => box.checked).map((box) => box.value);
    if (ids.length === 0) throw new Error(t("Select something first.", "请先选择内容。"));
    if (!confirm(t(`Delete ${ids.length}? ${UNDOING}`, `删除这 ${ids.length} 条内容吗？${UNDOING}`))) return;
    try {
      for (const id of ids) await remove(id);
      toast(t(`Deleted: ${ids.length}`, `已删除 ${ids.length} 条`));
    } finally {
      await reload();
    }
  };
  return [
    table(["", t("Text", "内容"), ...headings], rows),
    items.length > 0 &&
      row(
        button(t("Select all", "全选"), selectAll),
        button(t("Delete selected", "删除所选"), removeSelected, { kind: "danger" }),
      ),
  ];
}
