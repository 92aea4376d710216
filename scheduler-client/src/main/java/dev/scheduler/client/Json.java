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
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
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

  static final int RECORD_DEPTH = 200;

  /** Writes the fields of one object. */
  interface Fields {
    void writeTo(JsonGenerator json) throws IOException;
  }

  /** Loaded on first use, since a mapper is slow to make and raw JSON needs none. */
  private static final class Default {
    static final ObjectMapper MAPPER =
        JsonMapper.builder(FACTORY.copy())
            .addModules(new JavaTimeModule(), new Jdk8Module())
            .findAndAddModules()
            // A producer may add a field before every worker knows it.
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
            .build();
    static final JsonCodec CODEC = JsonCodec.of(MAPPER);
  }

  private Json() {}

  static ObjectMapper mapper() {
    return Default.MAPPER;
  }

  static JsonCodec codec(@Nullable JsonCodec given) {
    return given == null ? Default.CODEC : given;
  }

  static String text(@Nullable Object value, @Nullable JsonCodec codec) {
    if (value instanceof RawJson raw) {
      return raw.text();
    }
    try {
      // By way of bytes, where Jackson escapes half a surrogate pair and so keeps it.
      return new String(codec(codec).write(value), UTF_8);
    } catch (IOException e) {
      throw new IllegalArgumentException("cannot be written as JSON: " + e.getMessage(), e);
    }
  }

  /**
   * Checks that text is exactly one JSON value, and gives it without the space around it.
   *
   * @throws IllegalArgumentException if it is not, or nests deeper than this
   */
  static String oneValue(String given, int depth) {
    String text = (given.startsWith("\uFEFF") ? given.substring(1) : given).strip();
    // Jackson would take either mark for a sign of the bytes' encoding, and pass over it.
    if (text.indexOf(0) >= 0 || text.startsWith("\uFEFF")) {
      throw new IllegalArgumentException("not JSON: it holds a NUL or a stray byte order mark");
    }
    if (!UTF_8.newEncoder().canEncode(text)) {
      throw new IllegalArgumentException("not JSON: it holds half of a surrogate pair");
    }
    try (JsonParser parser = FACTORY.createParser(text.getBytes(UTF_8))) {
      JsonToken token = parser.nextToken();
      for (; token != null && !parser.getParsingContext().inRoot(); token = parser.nextToken()) {
        if (parser.getParsingContext().getNestingDepth() > depth) {
          throw new IllegalArgumentException("nested over " + depth + " deep");
        }
      }
      if (token == null || parser.nextToken() != null) {
        throw new IllegalArgumentException("not JSON: expected exactly one value");
      }
      return text;
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("not JSON: " + e.getOriginalMessage(), e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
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

  @SuppressWarnings("TypeParameterUnusedInFormals") // The caller names the type.
  static <T> T read(String json, Type type, @Nullable JsonCodec codec, String what) {
    return read(json.getBytes(UTF_8), type, codec, what);
  }

  /**
   * Reads JSON as a type. {@link RawJson} gets the text itself, and {@code Void} takes anything.
   */
  // The caller names the type, and JSON's null is a value of each.
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "NullAway"})
  static <T> T read(byte[] json, Type type, @Nullable JsonCodec codec, String what) {
    if (type == RawJson.class) {
      return (T) new RawJson(new String(json, UTF_8));
    }
    try {
      return type == Void.class ? null : (T) codec(codec).read(json, type);
    } catch (IOException e) {
      throw new UncheckedIOException(what + " is not a " + type.getTypeName(), e);
    }
  }

  /** The fields of an object, each as the JSON text that it was written in. */
  static Map<String, String> fields(String object) {
    Map<String, String> fields = new LinkedHashMap<>();
    forEachField(object, fields::put);
    return fields;
  }

  static void forEachField(String object, BiConsumer<String, String> action) {
    try (JsonParser parser = FACTORY.createParser(object)) {
      parser.nextToken();
      for (String name; (name = parser.nextFieldName()) != null; ) {
        parser.nextToken();
        action.accept(name, valueAt(parser, object));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The same for the items of an array. */
  static List<String> items(String array) {
    return values(array, 1);
  }

  /** The same for values that follow one another. */
  static List<String> values(String json) {
    return values(json, 0);
  }

  private static List<String> values(String json, int openingTokens) {
    List<String> items = new ArrayList<>();
    try (JsonParser parser = FACTORY.createParser(json)) {
      for (int i = 0; i < openingTokens; i++) {
        parser.nextToken();
      }
      while (parser.nextToken() != JsonToken.END_ARRAY && parser.hasCurrentToken()) {
        items.add(valueAt(parser, json));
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

  /** The same object with other fields. */
  static String withFields(String object, Map<String, String> values) {
    Map<String, String> all = fields(object);
    all.putAll(values);
    return new String(object(json -> writeValues(json, all)), UTF_8);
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
