package dev.scheduler.server.cli;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A JSON object whose values keep the text that they were written in. Jackson's tree would rewrite
 * a payload's numbers, and loading it would add a good part to a command's start.
 */
final class JsonObject {
  static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNameLength(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .build())
          .build();

  /** Writes the fields of one object. */
  interface Fields {
    void writeTo(JsonGenerator json) throws IOException;
  }

  private record Value(String json, String text) {}

  private static final Value ABSENT = new Value("", "");

  private final String json;
  private final Map<String, Value> values = new LinkedHashMap<>();

  private JsonObject(String json) {
    this.json = json;
  }

  static JsonObject parse(String json) {
    JsonObject object = new JsonObject(json.strip());
    try (JsonParser parser = FACTORY.createParser(json)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new IOException("not an object");
      }
      for (String field; (field = parser.nextFieldName()) != null; ) {
        JsonToken token = parser.nextToken();
        String value = valueAt(parser, json);
        if (token != JsonToken.VALUE_NULL) {
          String text = token == JsonToken.VALUE_STRING ? parser.getText() : value;
          object.values.put(field, new Value(value, text));
        } else {
          object.values.put(field, ABSENT);
        }
      }
    } catch (IOException e) {
      throw unreadable(e);
    }
    return object;
  }

  static byte[] write(Fields fields) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = FACTORY.createGenerator(bytes)) {
      json.writeStartObject();
      fields.writeTo(json);
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  String json() {
    return json;
  }

  /** A field as JSON. Empty if it is null or absent. */
  String json(String field) {
    return values.getOrDefault(field, ABSENT).json();
  }

  /** A field as JSON, but a string without its quotes. Empty if it is null or absent. */
  String text(String field) {
    return values.getOrDefault(field, ABSENT).text();
  }

  /** The names of its fields, those that are null too. */
  Set<String> names() {
    return values.keySet();
  }

  JsonObject object(String field) {
    return parse(json(field));
  }

  long number(String field) {
    try {
      return Long.parseLong(json(field));
    } catch (NumberFormatException e) {
      throw unreadable(e);
    }
  }

  List<JsonObject> objects(String field) {
    String array = json(field);
    List<JsonObject> objects = new ArrayList<>();
    try (JsonParser parser = FACTORY.createParser(array)) {
      parser.nextToken();
      while (parser.nextToken() == JsonToken.START_OBJECT) {
        objects.add(parse(valueAt(parser, array)));
      }
    } catch (IOException e) {
      throw unreadable(e);
    }
    return objects;
  }

  /** The strings of an array. */
  List<String> texts(String field) {
    List<String> texts = new ArrayList<>();
    try (JsonParser parser = FACTORY.createParser(json(field))) {
      parser.nextToken();
      while (parser.nextToken() == JsonToken.VALUE_STRING) {
        texts.add(parser.getText());
      }
    } catch (IOException e) {
      throw unreadable(e);
    }
    return texts;
  }

  private static String valueAt(JsonParser parser, String json) throws IOException {
    int start = (int) parser.currentTokenLocation().getCharOffset();
    parser.skipChildren().finishToken();
    return json.substring(start, (int) parser.currentLocation().getCharOffset());
  }

  private static CommandFailure unreadable(Exception cause) {
    return new CommandFailure("the reply is not the scheduler's; check the URL", cause);
  }
}
