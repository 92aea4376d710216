package dev.scheduler.core.task;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;

/** Tasks that are interchangeable when a pool decides what runs next. */
public record QueueKey(String pool, String tenant, String type, int priority) {
  public static QueueKey read(ByteReader in) {
    return new QueueKey(in.text(), in.text(), in.text(), in.smallNumber());
  }

  public ByteWriter write(ByteWriter out) {
    return out.text(pool).text(tenant).text(type).number(priority);
  }

  /** A copy to keep for long: every partition holds every queue's names. */
  public QueueKey interned() {
    return new QueueKey(pool.intern(), tenant.intern(), type.intern(), priority);
  }
}
