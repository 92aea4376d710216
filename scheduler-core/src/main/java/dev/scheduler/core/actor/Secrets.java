package dev.scheduler.core.actor;

import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.random.RandomGenerator;

/** Secure random numbers, drawn in blocks because each draw from the system takes a lock. */
final class Secrets implements RandomGenerator {
  private static final SecureRandom SOURCE = new SecureRandom();

  private final ByteBuffer block = ByteBuffer.allocate(1024).limit(0);

  @Override
  public long nextLong() {
    if (!block.hasRemaining()) {
      SOURCE.nextBytes(block.array());
      block.clear();
    }
    return block.getLong();
  }
}
