const WINDOW_MS = 200;
/** Below this many attempts a second, round trips cost too little to save. */
const BUSY_PER_SECOND = 100;
const VERY_SHORT_MS = 2;
const SHORT_MS = 10;
const AHEAD_PER_SLOT = 8;
/** A worker with this many slots has enough in flight without any ahead. */
const MOST_HELD = 500;
const MOST_AHEAD_BYTES = 8 << 20;
/** Unhurried results take up to about this long, with the wait for the request before them. */
const UNHURRIED_SECONDS = 0.25;
/** How long an ordering key, or repeated handing back, is remembered. */
const WARY_MS = 10_000;
const FIRST_REST_MS = 250;

/**
 * Judges by a worker's last attempts how it can save round trips, where its pool is elastic. While
 * handlers are short it asks for tasks ahead, so that no slot waits for a poll. While it has room
 * to spare, its results share the commits that start other tasks.
 */
export class Tempo {
  unhurried = false;
  #elastic = false;
  #windowBeganMs = performance.now();
  #runs = 0;
  #runMs = 0;
  #bytesPerTask = 1;
  #perSecond = 0;
  #wantedAhead = 0;
  #restMs = 0;
  #noneAheadUntilMs = 0;
  #hurryUntilMs = 0;

  constructor(private readonly slots: number) {}

  ran(count: number, tookMs: number): void {
    this.#runs += count;
    this.#runMs += tookMs;
  }

  heard(elastic: boolean, bytesPerTask: number, anyOrderingKey: boolean): void {
    this.#elastic = elastic;
    this.#bytesPerTask = Math.max(this.#bytesPerTask, bytesPerTask);
    // The next task of a key waits for this one's result, which must not queue behind others.
    if (anyOrderingKey) this.#hurryUntilMs = performance.now() + WARY_MS;
    if (anyOrderingKey || !elastic) this.unhurried = false;
  }

  /** The service may be another now, so nothing is taken for allowed until it says so again. */
  pollFailed(): void {
    this.#elastic = false;
    this.unhurried = false;
  }

  /**
   * Tasks had to be handed back. One pause of the event loop, as for a garbage collection, says
   * little about the handlers, so the rest from taking ahead starts short and doubles.
   */
  overreached(): void {
    const nowMs = performance.now();
    if (nowMs < this.#noneAheadUntilMs) return;
    const again = this.#restMs > 0 && nowMs - this.#noneAheadUntilMs < 4 * this.#restMs;
    this.#restMs = again ? Math.min(2 * this.#restMs, WARY_MS) : FIRST_REST_MS;
    this.#noneAheadUntilMs = nowMs + this.#restMs;
  }

  /** How many tasks the next poll asks for beyond the slots, given how many attempts it lists. */
  ahead(held: number): number {
    const nowMs = performance.now();
    if (nowMs - this.#windowBeganMs >= WINDOW_MS) this.#closeWindow(nowMs);
    const wanted = Math.min(this.#wantedAhead, Math.floor(MOST_AHEAD_BYTES / this.#bytesPerTask));
    const ahead = this.#elastic && nowMs >= this.#noneAheadUntilMs ? wanted : 0;
    this.unhurried =
      this.#elastic &&
      this.#perSecond >= BUSY_PER_SECOND &&
      nowMs >= this.#hurryUntilMs &&
      held + this.#perSecond * UNHURRIED_SECONDS <= (this.slots + ahead) * 0.75;
    return ahead;
  }

  #closeWindow(nowMs: number): void {
    const meanMs = this.#runMs / Math.max(1, this.#runs);
    this.#perSecond = (this.#runs * 1_000) / (nowMs - this.#windowBeganMs);
    const worthIt = this.#perSecond >= BUSY_PER_SECOND && meanMs <= SHORT_MS;
    const perSlot = meanMs > VERY_SHORT_MS ? 1 : AHEAD_PER_SLOT;
    this.#wantedAhead = Math.min(
      worthIt ? perSlot * this.slots : 0,
      Math.max(0, MOST_HELD - this.slots),
      Math.floor(MOST_AHEAD_BYTES / this.#bytesPerTask),
    );
    this.#runs = 0;
    this.#runMs = 0;
    this.#bytesPerTask = 1;
    this.#windowBeganMs = nowMs;
  }
}
