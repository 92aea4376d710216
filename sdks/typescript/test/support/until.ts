import { setTimeout as sleep } from "node:timers/promises";

/** Only a test that has failed waits this long. */
const GIVE_UP_MS = 60_000;

/** Waits until the probe gives something, and gives that. */
export async function until<T>(probe: () => T | undefined | false): Promise<T> {
  const giveUpMs = performance.now() + GIVE_UP_MS;
  for (;;) {
    const found = probe();
    if (found) return found;
    if (performance.now() > giveUpMs) throw new Error(`never true: ${probe.toString()}`);
    await sleep(5);
  }
}

/** Holds handlers until the test opens it. */
export function gate(): { opened: Promise<void>; open: () => void } {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}

/** Rejects with the signal's reason when it aborts. */
export function aborted(signal: AbortSignal): Promise<never> {
  return new Promise((_resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason as Error));
  });
}

export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}
