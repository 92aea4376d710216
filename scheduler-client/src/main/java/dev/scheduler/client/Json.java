package dev.scheduler.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The SDK's Jackson set-up. */
final class Json {
  /** Reads whatever the service accepts as a payload, however long its numbers and keys. */
  static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNumberLength(Task.MAX_BYTES)
                  .maxNameLength(Task.MAX_BYTES)
                  .maxStringLength(Integer.MAX_VALUE)
                  .build())
          .build();

  /** Writes the fields of one object. */
  interface Fields {
    void writeTo(JsonGenerator json) throws IOException;
  }

  /** Loaded on first use, since a mapper is slow to make and raw JSON needs none. */
  private static final class Default {
    static final ObjectMapper MAPPER =
        JsonMapper.builder(FACTORY.copy())
            .findAndAddModules()
            // A producer may add a field before every worker knows it.
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
            .build();
  }

  private Json() {}

  static ObjectMapper mapper(@Nullable ObjectMapper given) {
    return given == null ? Default.MAPPER : given;
  }

  static String text(@Nullable Object value, @Nullable ObjectMapper mapper) {
    if (value instanceof RawJson raw) {
      return raw.text();
    }
    try {
      // By way of bytes, where Jackson escapes half a surrogate pair and so keeps it.
      return new String(mapper(mapper).writeValueAsBytes(value), UTF_8);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("cannot be written as JSON: " + e.getMessage(), e);
    }
  }

  /** Writes text as a JSON string. */
  static String quote(String text) {
    ByteArrayBuilder bytes = new ByteArrayBuilder();
    try (JsonGenerator json = FACTORY.createGenerator(bytes)) {
      json.writeString(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new String(bytes.toByteArray(), UTF_8);
  }

  /** The text that a JSON string holds. Any other value is given back as it is. */
  static String unquote(String json) {
    if (!json.startsWith("\"")) {
      return json;
    }
    try (JsonParser parser = FACTORY.createParser(json)) {
      parser.nextToken();
      return parser.getText();
    } catch (IOException malformed) {
      // A custom serializer can write anything.
      return json;
    }
  }

  static byte[] object(Fields fields) {
    ByteArrayBuilder bytes = new ByteArrayBuilder();
    try (JsonGenerator json = FACTORY.createGenerator(bytes)) {
      json.writeStartObject();
      fields.writeTo(json);
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  static void optional(JsonGenerator json, String field, @Nullable String value)
      throws IOException {
    if (value != null) {
      json.writeStringField(field, value);
    }
  }

  /** Reads JSON text as a type. {@link RawJson} gets the text itself. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The caller names the type.
  static <T> T read(String json, Type type, @Nullable ObjectMapper given, String what) {
    if (type == RawJson.class) {
      return (T) new RawJson(json);
    }
    try {
      return mapper(given).readValue(json, mapper(given).constructType(type));
    } catch (IOException e) {
      throw new UncheckedIOException(what + " is not a " + type.getTypeName(), e);
    }
  }

  /** The fields of an object, each as the JSON text that it was written in. */
  static Map<String, String> fields(String object) {
    Map<String, String> fields = new LinkedHashMap<>();
    try (JsonParser parser = FACTORY.createParser(object)) {
      parser.nextToken();
      for (String name; (name = parser.nextFieldName()) != null; ) {
        parser.nextToken();
        fields.put(name, valueAt(parser, object));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return fields;
  }

  /** The same for the items of an array. */
  static List<String> items(String array) {
    List<String> items = new ArrayList<>();
    try (JsonParser parser = FACTORY.createParser(array)) {
      parser.nextToken();
      while (parser.nextToken() != JsonToken.END_ARRAY && parser.hasCurrentToken()) {
        items.add(valueAt(parser, array));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return items;
  }

  /** A field's string, or null if it is null or absent. */
  static @Nullable String string(Map<String, String> fields, String name) {
    String json = fields.getOrDefault(name, "null");
    return json.equals("null") ? null : unquote(json);
  }

  /** Writes fields whose values are JSON text. */
  static void writeValues(JsonGenerator json, Map<String, String> values) throws IOException {
    for (Map.Entry<String, String> value : values.entrySet()) {
      json.writeFieldName(value.getKey());
      json.writeRawValue(value.getValue());
    }
  }

  private static String valueAt(JsonParser parser, String json) throws IOException {
    int start = (int) parser.currentTokenLocation().getCharOffset();
    parser.skipChildren().finishToken();
    return json.substring(start, (int) parser.currentLocation().getCharOffset());
  }
}
