package dev.scheduler.server.http;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.scheduler.core.bytes.Bytes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes a record as JSON, with a field for each component. A component of type {@link Bytes} holds
 * JSON text already, such as a payload, and goes into the output byte for byte.
 */
final class Json {
  static final ObjectMapper MAPPER =
      new ObjectMapper()
          .registerModule(new SimpleModule().addSerializer(Bytes.class, new Verbatim()));

  private Json() {}

  /** The value as one line of JSON. */
  static Bytes write(Object value) {
    Output out = new Output();
    try {
      MAPPER.writeValue(out, value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    out.write('\n');
    return out.whole();
  }

  /** A record's components by their names. */
  static Map<String, @Nullable Object> fields(Record value) {
    return MAPPER.convertValue(value, new TypeReference<Map<String, @Nullable Object>>() {});
  }

  private static final class Verbatim extends JsonSerializer<Bytes> {
    @Override
    public void serialize(Bytes value, JsonGenerator json, SerializerProvider provider)
        throws IOException {
      // This writes the colon or comma that comes before the value.
      json.writeRawValue("");
      Output out = (Output) json.getOutputTarget();
      out.inserts.add(new Insert(out.size() + json.getOutputBuffered(), value));
    }
  }

  private record Insert(int offset, Bytes value) {}

  /**
   * Holds what Jackson writes, and only notes where each verbatim value belongs. So a payload is
   * copied once, into an array that has the size of the whole reply.
   */
  private static final class Output extends ByteArrayOutputStream {
    private final List<Insert> inserts = new ArrayList<>();

    Bytes whole() {
      int length = count;
      for (Insert insert : inserts) {
        length += insert.value().length();
      }
      ByteBuffer whole = ByteBuffer.allocate(length);
      int done = 0;
      for (Insert insert : inserts) {
        whole.put(buf, done, insert.offset() - done).put(insert.value().array());
        done = insert.offset();
      }
      return Bytes.wrap(whole.put(buf, done, count - done).array());
    }
  }
}
