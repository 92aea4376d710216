package dev.scheduler.client;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * Turns payloads, results and steps into JSON and back. Implement it to use a library other than
 * Jackson 2. It must be safe for many threads.
 */
public interface JsonCodec {
  /** One JSON value, in UTF-8. */
  byte[] write(@Nullable Object value) throws IOException;

  @Nullable Object read(byte[] json, Type type) throws IOException;

  static JsonCodec of(ObjectMapper mapper) {
    return new JsonCodec() {
      @Override
      public byte[] write(@Nullable Object value) throws IOException {
        return mapper.writeValueAsBytes(value);
      }

      @Override
      public @Nullable Object read(byte[] json, Type type) throws IOException {
        return mapper.readValue(json, mapper.constructType(type));
      }
    };
  }

  /** The default: it knows {@code java.time} and {@code Optional}, and ignores unknown fields. */
  static JsonCodec standard() {
    return Json.codec(null);
  }
}
