package dev.scheduler.server.http;

import dev.scheduler.server.access.Caller;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the calls of one kind, their bodies and their replies. Each kind has its own, so a flood
 * of submissions leaves room for workers and for the diagnosis.
 *
 * <p>Behind each bound lies a reserve of half as much again, of which each token has an equal part.
 * So a token that is alone may use the whole room, and yet cannot shut the others out.
 */
final class Admission {
  private final String setting;
  private final Room calls;
  private final Room bodyBytes;
  private final Room replyBytes;

  /** Calls that are {@code numerous} are those of workers, and those that are held open. */
  Admission(boolean numerous, HttpSettings.Capacity capacity) {
    setting = numerous ? "max-polls" : "max-calls";
    calls = new Room(numerous ? capacity.polls() : capacity.calls());
    bodyBytes = new Room(capacity.bodyBytes());
    replyBytes = new Room(capacity.bodyBytes());
  }

  /** The most calls that a room for so many can come to hold. */
  static int withReserve(int most) {
    return most + most / 2;
  }

  /** One bounded quantity, counted in all and for each token. */
  private static final class Room {
    private final long most;
    private final AtomicLong all = new AtomicLong();
    private final Map<String, AtomicLong> byToken = new ConcurrentHashMap<>();

    Room(long most) {
      this.most = most;
    }

    /** Returns whether the caller is within the bound, or within its part of the reserve. */
    boolean add(Caller caller, long more) {
      long own = of(caller).addAndGet(more);
      return all.addAndGet(more) <= most
          || (caller.among() > 1 && own <= most / 2 / caller.among());
    }

    AtomicLong of(Caller caller) {
      return byToken.computeIfAbsent(caller.name(), any -> new AtomicLong());
    }
  }

  /** What one call holds until it is closed. A refusal is a {@link Problem}. */
  final class Ticket implements AutoCloseable {
    private final Caller caller;
    private long heldBytes;
    private boolean begun;

    private Ticket(Caller caller) {
      this.caller = caller;
    }

    /** Counts bytes as they arrive, so that a length that is only announced takes no room. */
    void hold(int more) {
      heldBytes += more;
      if (!bodyBytes.add(caller, more)) {
        throw new Problem(429, "this instance holds as many bodies as its heap allows; try again");
      }
    }

    /**
     * Counts the call once its body is there, so that slow clients take no places. Gives the
     * refusal if it is one too many.
     */
    @Nullable Problem begin() {
      begun = true;
      if (!calls.add(caller, 1)) {
        return new Problem(
            429,
            "this instance has as many such calls open as %s allows (%d); try again"
                .formatted(setting, calls.most));
      }
      return calls.of(caller).get() > caller.maxCalls()
          ? new Problem(
              429,
              "token %s has as many such calls open as its max-calls allows (%d); try again"
                  .formatted(caller.name(), caller.maxCalls()))
          : unread(caller);
    }

    @Override
    public void close() {
      bodyBytes.add(caller, -heldBytes);
      calls.add(caller, begun ? -1 : 0);
    }
  }

  /** Counts a reply while it is written, or with a negative number, no longer. */
  void writing(Caller caller, int more) {
    replyBytes.add(caller, more);
  }

  /** The refusal, if clients have left too much unread. */
  @Nullable Problem unread(Caller caller) {
    return replyBytes.add(caller, 0)
        ? null
        : new Problem(
            429, "this instance holds as many unread replies as its heap allows; try again");
  }

  Ticket ticket(Caller caller) {
    return new Ticket(caller);
  }
}
