package dev.scheduler.core.pool;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Bounds the payload bytes that all pools of an instance have granted and that have yet to reach
 * workers, whichever way they go. Pools that find it full get their turns in the order that they
 * asked.
 *
 * <p>Small payloads are not counted. Medium and large ones have a window each, so that a backlog of
 * large ones delays no other. The last grant that enters a window may overshoot it.
 */
public final class PayloadBudget {
  /** Up to this size a payload is not counted, and only the workers' slots bound how many fly. */
  public static final int SMALL_BYTES = 4 << 10;

  static final int MEDIUM_BYTES = 64 << 10;

  /** One grant takes at most this much of a window, unless a single payload is larger. */
  static final int GRANT_BYTES = 1 << 20;

  private final Window medium;
  private final Window large;
  private final List<Window> windows;

  /**
   * Large payloads may take {@code largeBytes}. Medium payloads have a separate window of half that
   * size.
   */
  public PayloadBudget(long largeBytes) {
    medium = new Window(largeBytes / 2);
    large = new Window(largeBytes);
    windows = List.of(medium, large);
  }

  /**
   * Opens one pool's account.
   *
   * @param wake is called on any thread when the pool's turn has come, and must not block
   */
  public Account open(Runnable wake) {
    return new Account(wake);
  }

  private static final class Window {
    final long capacity;
    final Set<Account.Part> line = new LinkedHashSet<>();
    long used;

    Window(long capacity) {
      this.capacity = Math.max(1, capacity);
    }

    boolean openTo(Account.Part part) {
      return used < capacity && (line.isEmpty() || line.iterator().next().equals(part));
    }

    void callNext() {
      if (used < capacity && !line.isEmpty()) {
        line.iterator().next().call();
      }
    }
  }

  /** What one pool holds of the budget. */
  public final class Account {
    /** The account's bytes in one window, and its place in that window's line. */
    private final class Part {
      final Window window;
      long held;
      boolean refused;

      Part(Window window) {
        this.window = window;
      }

      void add(long bytes) {
        held += bytes;
        window.used += bytes;
        window.callNext();
      }

      void leaveLine() {
        window.line.remove(this);
        window.callNext();
      }

      void call() {
        if (!called) {
          called = true;
          wake.run();
        }
      }
    }

    private final Runnable wake;
    private final List<Part> parts = windows.stream().map(Part::new).toList();
    private volatile boolean called;

    private Account(Runnable wake) {
      this.wake = wake;
    }

    /** Takes room for up to so many payloads of a size, or joins the line. Returns for how many. */
    int take(int payloadBytes, int count) {
      synchronized (PayloadBudget.this) {
        Part part = part(payloadBytes);
        part.refused = !part.window.openTo(part);
        if (part.refused) {
          part.window.line.add(part);
          return 0;
        }
        int taken = Math.min(count, Math.max(1, GRANT_BYTES / payloadBytes));
        part.window.line.remove(part);
        part.add((long) taken * payloadBytes);
        return taken;
      }
    }

    /** Counts payloads that are in memory already, or with a negative count, frees their room. */
    void add(int payloadBytes, int count) {
      synchronized (PayloadBudget.this) {
        part(payloadBytes).add((long) count * payloadBytes);
      }
    }

    /** Whether the pool's turn has come. If so it must allocate, and then call {@link #endTurn}. */
    boolean beginTurn() {
      if (!called) {
        return false;
      }
      synchronized (PayloadBudget.this) {
        called = false;
        parts.forEach(part -> part.refused = false);
        return true;
      }
    }

    /** Leaves each line in which the pool has not been refused again, so that the next may go. */
    void endTurn() {
      synchronized (PayloadBudget.this) {
        parts.stream().filter(part -> !part.refused).forEach(Part::leaveLine);
      }
    }

    /** Frees all that the pool holds. */
    public void close() {
      synchronized (PayloadBudget.this) {
        for (Part part : parts) {
          part.leaveLine();
          part.add(-part.held);
        }
      }
    }

    private Part part(int payloadBytes) {
      return parts.get(windows.indexOf(payloadBytes <= MEDIUM_BYTES ? medium : large));
    }
  }
}
