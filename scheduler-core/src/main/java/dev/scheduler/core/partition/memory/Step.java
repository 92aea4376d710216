package dev.scheduler.core.partition.memory;

import java.util.function.Supplier;

/**
 * What came of one try at a piece of work. The rules never wait: work that needs a task from the
 * tables asks for it, changes nothing, and is tried again once the read has returned.
 */
public enum Step {
  DONE,
  /** It changed nothing, and must be run again after the next read, commit or checkpoint. */
  AGAIN;

  public boolean done() {
    return this == DONE;
  }

  /** Goes on to the next piece of work, unless this one must be run again. */
  public Step then(Supplier<Step> next) {
    return done() ? next.get() : AGAIN;
  }

  /** Does what follows from the work, unless it must be run again. */
  public Step thenDo(Runnable effect) {
    if (done()) {
      effect.run();
    }
    return this;
  }
}
