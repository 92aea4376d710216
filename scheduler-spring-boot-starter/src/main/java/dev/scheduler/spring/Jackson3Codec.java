package dev.scheduler.spring;

import dev.scheduler.client.JsonCodec;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** The mapper of a Boot 4 application. This class is loaded only if Jackson 3 is there. */
record Jackson3Codec(JsonMapper mapper) implements JsonCodec {
  static Optional<JsonCodec> find(BeanFactory beans) {
    return Optional.ofNullable(beans.getBeanProvider(JsonMapper.class).getIfUnique())
        .map(Jackson3Codec::new);
  }

  @Override
  public byte[] write(@Nullable Object value) throws IOException {
    try {
      return mapper.writeValueAsBytes(value);
    } catch (JacksonException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  @Override
  public @Nullable Object read(byte[] json, Type type) throws IOException {
    try {
      return mapper.readValue(json, mapper.constructType(type));
    } catch (JacksonException e) {
      throw new IOException(e.getMessage(), e);
    }
  }
}
