package dev.scheduler.bench.worker;

import java.util.concurrent.ThreadLocalRandom;

/** A JSON string of 200 bytes: the task's number, its due time, and random characters. */
public final class Payload {
  static final int BYTES = 200;

  private static final int NUMBER_AT = 1;
  private static final int DUE_AT = 7;
  private static final int RANDOM_AT = 16;
  private static final int DIGIT_BITS = 6;

  private Payload() {}

  public static byte[] of(long number, long dueMicros) {
    byte[] payload = new byte[BYTES];
    write(payload, NUMBER_AT, DUE_AT, number);
    write(payload, DUE_AT, RANDOM_AT, dueMicros);
    ThreadLocalRandom random = ThreadLocalRandom.current();
    for (int at = RANDOM_AT; at < BYTES; at += Long.BYTES) {
      write(payload, at, at + Long.BYTES, random.nextLong());
    }
    payload[0] = '"';
    payload[BYTES - 1] = '"';
    return payload;
  }

  static long number(byte[] payload) {
    return read(payload, NUMBER_AT, DUE_AT);
  }

  static long dueMicros(byte[] payload) {
    return read(payload, DUE_AT, RANDOM_AT);
  }

  /** The digits are the 64 characters from '0' on, with '~' for the backslash among them. */
  private static void write(byte[] payload, int from, int to, long value) {
    for (int at = from; at < to; at++, value >>>= DIGIT_BITS) {
      int character = '0' + (int) (value & 63);
      payload[at] = (byte) (character == '\\' ? '~' : character);
    }
  }

  private static long read(byte[] payload, int from, int to) {
    long value = 0;
    for (int at = to - 1; at >= from; at--) {
      value = (value << DIGIT_BITS) | ((payload[at] == '~' ? '\\' : payload[at]) - '0');
    }
    return value;
  }
}
