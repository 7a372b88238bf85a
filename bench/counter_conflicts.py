"""Models how transactions on one post's counter cancel each other, for docs/scale.md.

Every transaction in which `tally` counts a post's likes or comments writes that post's counter,
and DynamoDB cancels one that begins while another holds it. The times are assumed, not measured.
"""

import heapq
import random
from dataclasses import dataclass

BATCH_EVENTS = 96
# `a_spike_on_one_post` in the test suite holds the product to these.
TRANSACTIONS_PER_BATCH = {"Likes": 1, "Comments": 2, "Replies": 4}
# From one batch's last commit to the next one's first attempt: the poll, and its reads.
SECONDS_BETWEEN_BATCHES = 0.1
# The store's own pacing.
FIRST_PAUSE_SECONDS = 0.005
LONGEST_PAUSE_SECONDS = 0.25
MOST_RETRIES = 12
SIMULATED_SECONDS = 600


@dataclass
class Worker:
    committed_in_batch: int = 0
    retries: int = 0


@dataclass
class Outcome:
    commits: int = 0
    cancellations: int = 0


def simulate(worker_count: int, transactions_per_batch: int, hold_seconds: float) -> Outcome:
    """The queue never runs dry, and the transaction that came first always wins."""
    dice = random.Random(1)
    workers = [Worker() for _ in range(worker_count)]
    attempts = sorted((dice.random(), number) for number in range(worker_count))
    outcome = Outcome()
    held_until = 0.0
    while attempts[0][0] < SIMULATED_SECONDS:
        now, number = heapq.heappop(attempts)
        worker = workers[number]
        duration = hold_seconds * dice.uniform(0.5, 1.5)
        between_batches = SECONDS_BETWEEN_BATCHES * dice.uniform(0.5, 1.5)
        if now >= held_until:
            held_until = now + duration
            outcome.commits += 1
            worker.retries = 0
            worker.committed_in_batch = (worker.committed_in_batch + 1) % transactions_per_batch
            wait = duration + (0 if worker.committed_in_batch else between_batches)
        elif worker.retries < MOST_RETRIES:
            outcome.cancellations += 1
            pause = min(FIRST_PAUSE_SECONDS * 2**worker.retries, LONGEST_PAUSE_SECONDS)
            worker.retries += 1
            # A transaction is cancelled in the first of its two phases.
            wait = duration / 2 + pause * dice.uniform(1, 2)
        else:
            # The batch goes back to the queue, and the worker takes another.
            outcome.cancellations += 1
            workers[number] = Worker()
            wait = duration / 2 + between_batches
        heapq.heappush(attempts, (now + wait, number))
    return outcome


def row(worker_count: int, hold_seconds: float) -> str:
    cells = [f"{hold_seconds * 1000:.0f} ms", str(worker_count)]
    for transactions in TRANSACTIONS_PER_BATCH.values():
        outcome = simulate(worker_count, transactions, hold_seconds)
        per_second = outcome.commits * BATCH_EVENTS / transactions / SIMULATED_SECONDS
        cancelled = outcome.cancellations / outcome.commits
        cells.append(f"{round(per_second, -1):,.0f} ({cancelled:.1f})")
    return f"| {' | '.join(cells)} |"


def main() -> None:
    print(f"| A transaction takes | `TallyWorkers` | {' | '.join(TRANSACTIONS_PER_BATCH)} |")
    print("|---|---:|---:|---:|---:|")
    for hold_seconds in (0.025, 0.1):
        for worker_count in (2, 4, 16):
            print(row(worker_count, hold_seconds))


if __name__ == "__main__":
    main()
