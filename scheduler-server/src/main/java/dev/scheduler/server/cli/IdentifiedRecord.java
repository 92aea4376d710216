package dev.scheduler.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.record.InvalidRecordException;
import dev.scheduler.core.model.record.Limits;
import dev.scheduler.core.model.record.TaskRecord;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.UUID;

/** A valid record that has an id, so that sending it again cannot make a second task. */
record IdentifiedRecord(String id, Bytes json) {
  /** Gives a random id to a record that has none. The rest of its text stays as it is. */
  static IdentifiedRecord of(TaskRecord record, Bytes json) throws InvalidRecordException {
    String given = record.id();
    if (given != null) {
      return new IdentifiedRecord(given, json);
    }
    String id = UUID.randomUUID().toString();
    Bytes identified = Bytes.utf8(withId(new String(json.array(), UTF_8), '"' + id + '"'));
    if (identified.length() > Limits.RECORD_BYTES) {
      throw new InvalidRecordException(
          "the record is too large to be given an id; the limit is "
              + Progress.count(Limits.RECORD_BYTES, "byte"));
    }
    return new IdentifiedRecord(id, identified);
  }

  private static String withId(String record, String id) {
    try (JsonParser parser = JsonObject.FACTORY.createParser(record)) {
      parser.nextToken();
      for (String field; (field = parser.nextFieldName()) != null; parser.skipChildren()) {
        parser.nextToken();
        // An id that is null or empty must be overwritten, since no field may come twice.
        if (field.replace("_", "").replace("-", "").equalsIgnoreCase("id")) {
          int start = (int) parser.currentTokenLocation().getCharOffset();
          parser.finishToken();
          int end = (int) parser.currentLocation().getCharOffset();
          return record.substring(0, start) + id + record.substring(end);
        }
      }
      return "{\"id\":" + id + "," + record.substring(1);
    } catch (IOException e) {
      throw new UncheckedIOException("a record that was parsed once failed the second time", e);
    }
  }
}
