package dev.scheduler.server.cluster;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Cuts messages into frames that Akka will carry, and joins them again. A message that loses a
 * frame is lost whole. One sender's frames must not be mixed, and one thread does the joining.
 */
final class Frames {
  /** Under Artery's limit of 256 KiB. */
  static final int PART_BYTES = 200_000;

  private static final int VERSION = 1;

  record Joined(String sender, Bytes message) {}

  private record Partial(long number, ByteWriter bytes) {}

  private final Map<String, Partial> partials = new HashMap<>();

  static List<byte[]> cut(String sender, long number, Bytes message) {
    List<byte[]> frames = new ArrayList<>();
    for (int from = 0; from < message.length(); from += PART_BYTES) {
      int to = Math.min(message.length(), from + PART_BYTES);
      frames.add(
          new ByteWriter(to - from + 128)
              .tag(VERSION)
              .text(sender)
              .number(number)
              .number(from)
              .flag(to == message.length())
              .bytes(Bytes.wrap(Arrays.copyOfRange(message.array(), from, to)))
              .toBytes()
              .array());
    }
    return frames;
  }

  /** Gives the message that this frame completes, if it does. */
  Optional<Joined> join(byte[] frame) {
    ByteReader in = new ByteReader(Bytes.wrap(frame)).version(VERSION);
    String sender = in.text();
    long number = in.number();
    long offset = in.number();
    boolean last = in.flag();
    Bytes part = in.bytes();
    Partial partial = partials.remove(sender);
    if (offset == 0 && last) {
      return Optional.of(new Joined(sender, part));
    } else if (offset == 0) {
      partial = new Partial(number, new ByteWriter());
    } else if (partial == null || partial.number() != number || partial.bytes().size() != offset) {
      return Optional.empty();
    }
    partial.bytes().raw(part.array());
    if (last) {
      return Optional.of(new Joined(sender, partial.bytes().toBytes()));
    }
    partials.put(sender, partial);
    return Optional.empty();
  }
}
