package dev.scheduler.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.schedule.ScheduleKey;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A file of schedules: an array, objects one after another, or either under {@code schedules}. */
final class ScheduleFile {
  /** One schedule, and the line on which it starts. */
  record Entry(ScheduleKey key, int line, String json) {}

  private final String text;
  private final String tenant;
  private final Map<ScheduleKey, Entry> entries = new LinkedHashMap<>();

  private ScheduleFile(String text, String tenant) {
    this.text = text;
    this.tenant = tenant;
  }

  /** Takes {@code tenant} for those that name none. Throws {@link CommandFailure}. */
  static List<Entry> read(byte[] bytes, String tenant) {
    try {
      String text =
          UTF_8
              .newDecoder()
              .decode(ByteBuffer.wrap(bytes))
              .toString()
              .replaceFirst("^\\x{FEFF}", "");
      if (text.isBlank()) {
        throw new CommandFailure(
            "the file is empty; to delete every schedule, give one that holds []");
      }
      return new ScheduleFile(text, tenant).readAll();
    } catch (CharacterCodingException e) {
      throw new CommandFailure("the file is not UTF-8; save it as that", e);
    } catch (JsonProcessingException e) {
      throw new CommandFailure(
          "line "
              + e.getLocation().getLineNr()
              + ": not valid JSON: "
              + Terminal.escape(e.getOriginalMessage()),
          e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<Entry> readAll() throws IOException {
    try (JsonParser parser = JsonObject.FACTORY.createParser(text)) {
      while (parser.nextToken() != null) {
        readValue(parser);
      }
    }
    return List.copyOf(entries.values());
  }

  private void readValue(JsonParser parser) throws IOException {
    int line = parser.currentTokenLocation().getLineNr();
    int start = (int) parser.currentTokenLocation().getCharOffset();
    if (parser.hasToken(JsonToken.START_ARRAY)) {
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        readValue(parser);
      }
      return;
    } else if (!parser.hasToken(JsonToken.START_OBJECT)) {
      throw new CommandFailure("line " + line + ": a schedule is a JSON object");
    }
    boolean wrapper = false;
    String other = null;
    Map<String, String> names = new HashMap<>();
    for (String field; (field = parser.nextFieldName()) != null; parser.skipChildren()) {
      JsonToken value = parser.nextToken();
      if (field.equals("schedules")) {
        wrapper = true;
        readValue(parser);
      } else if (value != JsonToken.VALUE_NULL && !parser.getText().isEmpty()) {
        other = field;
        names.put(Names.fold(field), parser.getText());
      }
    }
    if (wrapper && other != null) {
      throw new CommandFailure(
          "line "
              + line
              + ": "
              + Names.quote(other)
              + " cannot stand beside schedules; give it in each schedule");
    } else if (!wrapper) {
      add(names, line, text.substring(start, (int) parser.currentLocation().getCharOffset()));
    }
  }

  private void add(Map<String, String> names, int line, String json) {
    String id = names.get("id");
    if (id == null) {
      throw new CommandFailure("line " + line + ": the schedule has no id");
    }
    ScheduleKey key = new ScheduleKey(names.getOrDefault("tenant", tenant), id);
    Entry earlier = entries.put(key, new Entry(key, line, json));
    if (earlier != null) {
      throw new CommandFailure(
          "line " + line + ": " + Names.quote(id) + " is on line " + earlier.line() + " too");
    }
  }
}
