package dev.scheduler.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.scheduler.core.model.record.Durations;
import dev.scheduler.core.model.record.Limits;
import dev.scheduler.core.model.record.Names;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a request's JSON as it streams by. A wrong value gets a 400 that names its field. */
final class JsonBody {
  /** A worker's result is any JSON, and must not be refused for its shape. */
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(100_000)
                  .maxNumberLength(Limits.REQUEST_BYTES)
                  .maxNameLength(Limits.REQUEST_BYTES)
                  .build())
          .build();

  /** Reads the value that the parser is at. */
  interface Reader<T> {
    T read(JsonBody in) throws IOException;
  }

  private final byte[] bytes;
  private final JsonParser parser;
  private String field = "the body";

  private JsonBody(byte[] bytes, JsonParser parser) {
    this.bytes = bytes;
    this.parser = parser;
  }

  static <T> T read(byte[] bytes, Reader<T> reader) {
    try (JsonParser parser = JSON.createParser(bytes)) {
      parser.nextToken();
      T value = reader.read(new JsonBody(bytes, parser));
      if (parser.nextToken() != null) {
        throw Problem.badRequest("the body must be one JSON object, but more follows it");
      }
      return value;
    } catch (JsonProcessingException e) {
      throw Problem.badRequest("the body is not valid JSON: " + e.getOriginalMessage());
    } catch (IOException e) {
      throw Problem.badRequest("the body is not valid JSON: " + e.getMessage());
    }
  }

  void beginObject() {
    expect(parser.hasToken(JsonToken.START_OBJECT), "a JSON object");
  }

  /**
   * Moves to the value of the object's next field and gives its name, or null at the object's end.
   */
  @Nullable String nextField(List<String> known) throws IOException {
    String name = parser.nextFieldName();
    if (name == null) {
      return null;
    }
    field = Spelling.of("field", name, known);
    parser.nextToken();
    return field;
  }

  /** As {@link #nextField}, but passes over fields that are null. */
  @Nullable String nextPresent(List<String> known) throws IOException {
    String name = nextField(known);
    while (name != null && isNull()) {
      name = nextField(known);
    }
    return name;
  }

  boolean isNull() {
    return parser.hasToken(JsonToken.VALUE_NULL);
  }

  boolean isText() {
    return parser.hasToken(JsonToken.VALUE_STRING);
  }

  boolean isList() {
    return parser.hasToken(JsonToken.START_ARRAY);
  }

  <T> List<T> list(Reader<T> item) throws IOException {
    expect(isList(), "an array");
    List<T> items = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      items.add(item.read(this));
    }
    return items;
  }

  /** An object as maps within maps, so many deep at most, with any other value as its text. */
  Map<String, @Nullable Object> tree(int depth) throws IOException {
    beginObject();
    Map<String, @Nullable Object> tree = new LinkedHashMap<>();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      field = Names.quote(name);
      expect(!tree.containsKey(name), "given only once");
      JsonToken token = parser.nextToken();
      expect(
          token.isScalarValue() || (token == JsonToken.START_OBJECT && depth > 1),
          depth > 1 ? "an object or a plain value" : "a plain value");
      tree.put(name, isNull() ? null : token.isScalarValue() ? parser.getText() : tree(depth - 1));
    }
    return tree;
  }

  /** Text, or a whole number's digits. */
  String text() throws IOException {
    expect(isText() || parser.hasToken(JsonToken.VALUE_NUMBER_INT), "text");
    return parser.getText();
  }

  /** A whole number, quoted or not. */
  long number(long least, long most) throws IOException {
    String text = parser.currentToken().isScalarValue() ? parser.getText().strip() : "";
    try {
      long number = Long.parseLong(text);
      expect(number >= least && number <= most, "from " + least + " to " + most);
      return number;
    } catch (NumberFormatException e) {
      throw Problem.badRequest(field + " must be a whole number, not " + Names.quote(text));
    }
  }

  boolean flag() throws IOException {
    String text = parser.getText();
    expect(text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"), "true or false");
    return text.equalsIgnoreCase("true");
  }

  long durationMs() throws IOException {
    expect(parser.currentToken().isScalarValue(), "a duration, such as \"5s\"");
    String text = parser.getText();
    return Problem.checking(field, () -> Durations.parseMs(text));
  }

  /** Any value's JSON text, as it was written. */
  String raw() throws IOException {
    return new String(rawBytes(), UTF_8);
  }

  byte[] rawBytes() throws IOException {
    int start = (int) parser.currentTokenLocation().getByteOffset();
    expect(start >= 0, "in UTF-8");
    parser.skipChildren().finishToken();
    return Arrays.copyOfRange(bytes, start, (int) parser.currentLocation().getByteOffset());
  }

  private void expect(boolean holds, String what) {
    if (!holds) {
      throw Problem.badRequest(field + " must be " + what);
    }
  }
}
