package dev.scheduler.core.model.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.scheduler.core.model.record.RecordReader.Entry;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The two ways into the parser, for tests. */
final class Records {
  private Records() {}

  /** Lets tests write JSON with single quotes. */
  static byte[] json(String text) {
    return text.replace('\'', '"').getBytes(UTF_8);
  }

  static TaskRecord parse(String text) throws InvalidRecordException {
    return RecordParser.parse(json(text));
  }

  static InvalidRecordException refusal(byte[] value) {
    return assertThrows(InvalidRecordException.class, () -> RecordParser.parse(value));
  }

  /** Reads a body that arrives in pieces of at most {@code chunk} bytes. */
  static List<Entry> read(byte[] body, int chunk) throws IOException, InvalidRecordException {
    ByteArrayInputStream in =
        new ByteArrayInputStream(body) {
          @Override
          public synchronized int read(byte[] into, int offset, int length) {
            return super.read(into, offset, Math.min(length, chunk));
          }
        };
    List<Entry> entries = new ArrayList<>();
    try (RecordReader reader = new RecordReader(in)) {
      for (Entry entry = reader.next(); entry != null; entry = reader.next()) {
        entries.add(entry);
      }
    }
    return entries;
  }

  static byte[] ofSize(int bytes) {
    String empty = "{'type':'mail','payload':''}";
    return json(empty.replace("''", "'" + "x".repeat(bytes - empty.length()) + "'"));
  }

  static byte[] ofDepth(int levels) {
    return json(
        "{'type':'mail','payload':" + "[".repeat(levels - 1) + "]".repeat(levels - 1) + "}");
  }
}
