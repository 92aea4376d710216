package dev.scheduler.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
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
}
