package dev.scheduler.core.model.record;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.scheduler.core.model.task.TaskKey;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads a record's {@code after}. The keys have no tenant yet, since that may come later. */
final class Dependencies {
  private static final RecordField FIELD = RecordField.AFTER;
  private static final String ITEM =
      "a list of ids, or of objects like {\"id\":\"load\",\"orderingKey\":\"acct-7\"}";

  private Dependencies() {}

  /** A single dependency needs no list around it. */
  static List<TaskKey> read(JsonParser parser) throws IOException, InvalidRecordException {
    if (!parser.hasToken(JsonToken.START_ARRAY)) {
      return List.of(one(parser));
    }
    List<TaskKey> keys = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      if (keys.size() == Limits.DEPENDENCIES) {
        throw FIELD.refused(
            "names more than 1,000 tasks; let a parent wait for its children instead");
      }
      keys.add(one(parser));
    }
    return keys;
  }

  private static TaskKey one(JsonParser parser) throws IOException, InvalidRecordException {
    if (parser.hasToken(JsonToken.VALUE_STRING) || parser.hasToken(JsonToken.VALUE_NUMBER_INT)) {
      return new TaskKey("", "", RecordDraft.text(FIELD, parser.getText()));
    } else if (!parser.hasToken(JsonToken.START_OBJECT)) {
      throw Values.mismatch(parser, FIELD, ITEM);
    }
    Map<String, String> fields = new HashMap<>();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      String field = Names.fold(name);
      if (!field.equals("id") && !field.equals("orderingkey")) {
        throw FIELD.refused(
            "unknown field "
                + Names.quote(name)
                + "; a dependency has an id and an orderingKey, and is of the same tenant");
      }
      parser.nextToken();
      String value =
          Values.absent(parser)
              ? ""
              : RecordDraft.text(FIELD, Values.stringOrDigits(parser, FIELD));
      if (fields.put(field, value) != null) {
        throw FIELD.refused("a dependency's " + Names.quote(name) + " is given twice");
      }
    }
    String id = fields.getOrDefault("id", "");
    if (id.isEmpty()) {
      throw FIELD.refused("a dependency lacks its id");
    }
    return new TaskKey("", fields.getOrDefault("orderingkey", ""), id);
  }
}
