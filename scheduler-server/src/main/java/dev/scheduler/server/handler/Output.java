package dev.scheduler.server.handler;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.scheduler.client.Excerpt;
import dev.scheduler.client.RawJson;
import dev.scheduler.core.model.record.Limits;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** What a command or a web service writes, in bounded memory however much that is. */
final class Output extends OutputStream {
  /**
   * How much of the output's start is kept. It is a little more than the limit of a result, since
   * blank space at the end is dropped.
   */
  private static final int START_BYTES = Limits.RESULT_BYTES + 256;

  private static final int END_BYTES = 4 * 1024;

  private final ByteArrayOutputStream start = new ByteArrayOutputStream();
  private final byte[] end = new byte[END_BYTES];
  private long total;
  private long announcedBytes = -1;
  private boolean readToEnd = true;

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) {
    start.write(bytes, offset, Math.min(length, START_BYTES - start.size()));
    int fresh = Math.min(length, END_BYTES);
    System.arraycopy(end, fresh, end, 0, END_BYTES - fresh);
    System.arraycopy(bytes, offset + length - fresh, end, END_BYTES - fresh, fresh);
    total += length;
  }

  /** Whether more would add nothing to the result. */
  synchronized boolean full() {
    return total >= START_BYTES;
  }

  /** Notes that the rest is not read. The size is the announced one, or negative if unknown. */
  synchronized void skipRest(long announcedBytes) {
    this.announcedBytes = announcedBytes;
    readToEnd = false;
  }

  /**
   * The output as a task's result: JSON if it is JSON, otherwise text, and null if it is blank.
   * Output that is too long gives its start, as text, with its size.
   */
  synchronized @Nullable Object asResult() {
    String text = start.toString(UTF_8);
    if (full()) {
      return readToEnd || announcedBytes >= 0
          ? Excerpt.of(text, Math.max(total, announcedBytes))
          : Excerpt.ofAtLeast(text, total);
    }
    if (text.isBlank()) {
      return null;
    }
    try {
      return new RawJson(text);
    } catch (IllegalArgumentException notJson) {
      return text.stripTrailing();
    }
  }

  /** The end, where a failing program gives its cause, to append to an error text. */
  synchronized String asCause() {
    int kept = (int) Math.min(total, END_BYTES);
    String text = new String(end, END_BYTES - kept, kept, UTF_8).strip();
    return text.isEmpty() ? "" : (total > kept ? ": ..." : ": ") + text;
  }
}
