package dev.scheduler.core.model.task;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.MalformedException;
import dev.scheduler.core.port.topic.Routing;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * Names one attempt. Workers see it as opaque text.
 *
 * @param partition the task's home among the partitions that the service was created with. No
 *     growth changes that, so an attempt keeps its token when its task moves.
 */
public record Token(int partition, TaskKey key, long secret) {
  private static final int VERSION = 1;

  /** The token that the text stands for, or null if this service never made it. */
  public static @Nullable Token parse(String text) {
    try {
      ByteReader in =
          new ByteReader(Bytes.wrap(Base64.getUrlDecoder().decode(text))).version(VERSION);
      int partition = in.smallNumber();
      long secret = in.sortable();
      Token token = new Token(partition, TaskKey.read(in), secret);
      return in.hasMore() ? null : token;
    } catch (IllegalArgumentException | MalformedException e) {
      return null;
    }
  }

  /** The partition that has its task, of so many. */
  public int home(int partitions) {
    return Routing.home(key.routingKey(), partitions);
  }

  public String text() {
    ByteWriter out = new ByteWriter(96).tag(VERSION).number(partition).sortable(secret);
    return Base64.getUrlEncoder().withoutPadding().encodeToString(key.write(out).toBytes().array());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Token token
        && secret == token.secret
        && partition == token.partition
        && key.equals(token.key);
  }

  /** The secret is random already, and hashing the key would cost a pass over its text. */
  @Override
  public int hashCode() {
    return Long.hashCode(secret);
  }
}
