package dev.scheduler.server.http;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the calls of one kind, their bodies and their replies. Each kind has its own, so a flood
 * of submissions leaves room for workers and for the diagnosis.
 */
final class Admission {
  private final String setting;
  private final int mostCalls;
  private final long mostBytes;
  private final AtomicInteger calls = new AtomicInteger();
  private final AtomicLong bytes = new AtomicLong();

  private final AtomicLong replyBytes = new AtomicLong();

  /** Calls that are {@code numerous} are those of workers, and those that are held open. */
  Admission(boolean numerous, HttpSettings.Capacity capacity) {
    setting = numerous ? "max-polls" : "max-calls";
    mostCalls = numerous ? capacity.polls() : capacity.calls();
    mostBytes = capacity.bodyBytes();
  }

  /** What one call holds until it is closed. A refusal is a {@link Problem}. */
  final class Ticket implements AutoCloseable {
    private long heldBytes;
    private boolean begun;

    /** Counts bytes as they arrive, so that a length that is only announced takes no room. */
    void hold(int more) {
      heldBytes += more;
      if (bytes.addAndGet(more) > mostBytes) {
        throw new Problem(429, "this instance holds as many bodies as its heap allows; try again");
      }
    }

    /**
     * Counts the call once its body is there, so that slow clients take no places. Gives the
     * refusal if it is one too many.
     */
    @Nullable Problem begin() {
      begun = true;
      return calls.incrementAndGet() > mostCalls
          ? new Problem(
              429,
              "this instance has as many such calls open as %s allows (%d); try again"
                  .formatted(setting, mostCalls))
          : unread();
    }

    @Override
    public void close() {
      bytes.addAndGet(-heldBytes);
      calls.addAndGet(begun ? -1 : 0);
    }
  }

  /** Counts a reply while it is written, or with a negative number, no longer. */
  void writing(int more) {
    replyBytes.addAndGet(more);
  }

  /** The refusal, if clients have left too much unread. */
  @Nullable Problem unread() {
    return replyBytes.get() > mostBytes
        ? new Problem(
            429, "this instance holds as many unread replies as its heap allows; try again")
        : null;
  }

  Ticket ticket() {
    return new Ticket();
  }
}
