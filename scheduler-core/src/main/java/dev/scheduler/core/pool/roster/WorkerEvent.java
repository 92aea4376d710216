package dev.scheduler.core.pool.roster;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import java.util.List;
import java.util.Locale;

/** A worker has entered a state. Its latest event is also its row in the roster. */
public record WorkerEvent(String pool, String worker, Kind kind, long atMs) {
  private static final int VERSION = 1;

  /** The order is the stored form. */
  public enum Kind {
    ACTIVE,
    DRAINING,
    LEFT,
    LOST;

    private static final List<Kind> BY_CODE = List.of(values());

    public boolean present() {
      return this == ACTIVE || this == DRAINING;
    }

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public static WorkerEvent read(ByteReader in) {
    return new WorkerEvent(
        in.version(VERSION).text(), in.text(), in.oneOf(Kind.BY_CODE), in.number());
  }

  public ByteWriter write(ByteWriter out) {
    return out.tag(VERSION).text(pool).text(worker).tag(Kind.BY_CODE.indexOf(kind)).number(atMs);
  }
}
