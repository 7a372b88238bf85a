// <teahouse-comments>: a thread for any page.
/** @import { Schemas } from "../shared/types.js" */
import { client, explain, Problem } from "../shared/api.js";
import { fill, h, translator } from "../shared/dom.js";
import { commentList } from "./comment.js";
import { composer } from "./composer.js";
import { styles } from "./styles.js";
import { updates } from "./updates.js";

/** @typedef {ReturnType<Comments["context"]>} Context */

const PREFETCH_MARGIN = "1200px";

export class Comments extends HTMLElement {
  static observedAttributes = ["api", "post-id", "external-id", "url", "token", "lang", "sort"];

  /** What was typed and not yet accepted, by the comment that it answers. It outlasts a sign-in or a new order. */
  drafts = /** @type {Map<string, { text: string, key: string }>} */ (new Map());
  #root = this.attachShadow({ mode: "open" });
  #isNear = false;
  #loads = 0;
  #circle = "";
  #observer = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      this.#observer.disconnect();
      this.#isNear = true;
      this.refresh();
    },
    { rootMargin: PREFETCH_MARGIN },
  );

  connectedCallback() {
    this.#root.adoptedStyleSheets = [styles];
    if (!this.#isNear) this.#observer.observe(this);
  }

  disconnectedCallback() {
    this.#observer.disconnect();
  }

  /** @param {string} name */
  attributeChangedCallback(name) {
    if (["post-id", "external-id", "url"].includes(name)) {
      this.#circle = "";
      this.drafts.clear();
    }
    if (this.#isNear) this.refresh();
  }

  /** Replace it to supply tokens that expire. @returns {string | null | Promise<string | null>} */
  getToken() {
    return this.getAttribute("token");
  }

  /** @param {boolean} isSignedIn */
  context(isSignedIn) {
    const language = this.closest("[lang]")?.getAttribute("lang") || navigator.language;
    return {
      call: client(this.getAttribute("api") ?? new URL(import.meta.url).origin, () => this.getToken()),
      t: translator(language),
      locale: translator(language)("en", "zh-Hans"),
      drafts: this.drafts,
      circle: this.#circle,
      sort: this.getAttribute("sort") ?? "hot",
      isSignedIn,
      isLocked: false,
      postId: this.getAttribute("post-id") ?? "",
      /** Comments on show, so that one's own does not come again in a later page. */
      shown: /** @type {Map<string, { isReadable(): boolean, markRemoved(): void }>} */ (new Map()),
      askToSignIn: () => this.dispatchEvent(new Event("teahouse-sign-in", { bubbles: true, composed: true })),
    };
  }

  async refresh() {
    const load = ++this.#loads;
    const { t } = this.context(false);
    const focused = this.#root.activeElement?.id;
    if (!this.#root.firstChild)
      fill(this.#root, h("p", { className: "notice", role: "status" }, t("Loading comments…", "正在加载评论…")));
    this.ariaBusy = "true";
    const view = await this.#thread().catch((error) => {
      const isAbsent = error instanceof Problem && error.status === 404;
      const cause = isAbsent ? t("Comments are not open on this page.", "此页面尚未开放评论。") : explain(error, t);
      const retry = h("button", { onclick: () => this.refresh() }, t("Try again", "重试"));
      return h("p", { className: "notice", role: "alert" }, cause, " ", !isAbsent && retry);
    });
    if (load !== this.#loads) return;
    this.ariaBusy = null;
    fill(this.#root, view);
    if (focused) this.#root.getElementById(focused)?.focus();
  }

  async #thread() {
    const context = this.context(Boolean(await this.getToken()));
    const { call, t, sort, postId } = context;
    const query = { sort, circle: context.circle, replies: 2 };
    const external_id = this.getAttribute("external-id");
    const article = external_id ? { external_id } : { url: this.getAttribute("url") ?? location.href };
    /** @param {string} [tag] */
    const read = (tag) =>
      postId
        ? call.ifChanged("GET /v1/posts/{id}/thread", { id: postId, ...query }, tag)
        : call.ifChanged("GET /v1/threads", { ...article, ...query }, tag);
    const first = await read();
    if (!first.answer) throw new Problem(0, {});
    const { post, comments } = first.answer;
    const id = post?.id ?? comments.items[0]?.post_id ?? context.postId;
    context.postId = id;
    context.isLocked = comments.thread.locked || !post;

    const list = commentList(context, comments, (cursor) =>
      call("GET /v1/posts/{id}/comments", { id, ...query, cursor }),
    );
    list.items.dataset.empty = t("No comments yet.", "还没有评论。");
    let count = post?.comment_count ?? comments.items.length;
    const label = () => t(count === 1 ? "1 comment" : `${count} comments`, `${count} 条评论`);
    const heading = h("h2", {}, label());
    const live = updates(context, first, {
      read,
      knownCount: () => count,
      showNewest: () => {
        this.setAttribute("sort", "new");
        this.scrollIntoView();
      },
      reload: () => this.refresh(),
    });
    const circles = h("span");
    // A thread is of use without its circles, so it neither waits for them nor fails with them.
    call("GET /v1/posts/{id}/circles", { id, limit: 100 }).then(
      ({ items }) => fill(circles, items.length > 0 && this.#circlePicker(context, items)),
      () => {},
    );
    const sorts = Object.entries({ hot: t("Hot", "最热"), new: t("Newest", "最新"), old: t("Oldest", "最早") }).map(
      ([id, name]) =>
        h("button", { id, ariaPressed: String(id === sort), onclick: () => this.setAttribute("sort", id) }, name),
    );
    const seconds = comments.thread.slow_mode_seconds;
    const notices = [
      comments.degrade_level > 0 &&
        t("It is very busy here: new comments and their order may lag.", "当前访问量很大，新评论和排序可能有延迟。"),
      context.isLocked && t("Comments are closed.", "评论已关闭。"),
      seconds > 0 && t(`Slow mode: one comment every ${seconds} s.`, `慢速模式：每 ${seconds} 秒可评论一次。`),
    ];
    const section = h(
      "section",
      {},
      h("header", {}, heading, circles, h("div", { role: "group", ariaLabel: t("Order", "排序") }, sorts)),
      notices.map((notice) => notice && h("p", { className: "notice", role: "status" }, notice)),
      !context.isLocked && composer(context, null, (comment) => list.add(comment, "prepend")),
      live.view,
      list.view,
    );
    section.addEventListener("published", () => {
      count += 1;
      fill(heading, label());
      live.offer();
    });
    return section;
  }

  /** @param {Context} context @param {Schemas["Circle"][]} circles */
  #circlePicker({ t, circle }, circles) {
    const options = circles.map(
      ({ id, comment_count }) => new Option(`${id} (${comment_count})`, id, false, id === circle),
    );
    const picker = h(
      "select",
      { ariaLabel: t("Circle", "圈子") },
      new Option(t("All circles", "全部圈子"), ""),
      options,
    );
    picker.onchange = () => {
      this.#circle = picker.value;
      this.refresh();
    };
    return picker;
  }
}

if (!customElements.get("teahouse-comments")) customElements.define("teahouse-comments", Comments);
