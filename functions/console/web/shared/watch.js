import { sleep } from "./api.js";

const SHORTEST_WAIT_MS = 10_000;
const LONGEST_WAIT_MS = 60_000;

/** @type {() => Promise<unknown>} */
const visibilityChange = () =>
  new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));

/**
 * Polls while `element` is in the page, and less often while nothing changes or polls fail. A hidden
 * tab asks nothing, and catches up when it is shown again.
 * @param {Element} element @param {() => Promise<boolean>} poll Says whether anything had changed.
 */
export async function watch(element, poll) {
  for (let wait = SHORTEST_WAIT_MS; ; ) {
    // The random part keeps readers who came at the same moment from polling together.
    await sleep(wait * (1 + Math.random() / 5));
    while (document.hidden) await visibilityChange();
    if (!element.isConnected) return;
    const hasChanged = await poll().catch(() => false);
    wait = hasChanged ? SHORTEST_WAIT_MS : Math.min(wait * 1.5, LONGEST_WAIT_MS);
  }
}
