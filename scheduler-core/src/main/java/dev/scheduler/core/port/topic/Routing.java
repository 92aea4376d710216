package dev.scheduler.core.port.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Picks partitions as Kafka's Java producer does, so that its records need no forwarding. */
public final class Routing {
  private static final int SEED = 0x9747b28c;
  private static final int MIX = 0x5bd1e995;

  private Routing() {}

  /** The home of a task's routing key, or of a pool's name. */
  public static int home(String key, int partitions) {
    return hash(key) % partitions;
  }

  /** The number, never negative, from which a key's home follows for any count of partitions. */
  public static int hash(String key) {
    return murmur2(key.getBytes(UTF_8)) & Integer.MAX_VALUE;
  }

  /** MurmurHash2, here because the rules may not depend on Kafka's client. */
  private static int murmur2(byte[] bytes) {
    ByteBuffer words = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    int hash = SEED ^ bytes.length;
    while (words.remaining() >= Integer.BYTES) {
      int word = words.getInt() * MIX;
      hash = (hash * MIX) ^ ((word ^ (word >>> 24)) * MIX);
    }
    if (words.hasRemaining()) {
      for (int shift = 0; words.hasRemaining(); shift += Byte.SIZE) {
        hash ^= (words.get() & 0xFF) << shift;
      }
      hash *= MIX;
    }
    hash = (hash ^ (hash >>> 13)) * MIX;
    return hash ^ (hash >>> 15);
  }
}
