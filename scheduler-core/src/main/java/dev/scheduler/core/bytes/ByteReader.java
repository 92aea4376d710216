package dev.scheduler.core.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads what {@link ByteWriter} wrote, or throws {@link MalformedException}. */
public final class ByteReader {
  private static final int VERSIONS_AHEAD = 7;

  private final byte[] buffer;
  private int at;

  public ByteReader(Bytes bytes) {
    this(bytes, 0);
  }

  public ByteReader(Bytes bytes, int offset) {
    buffer = bytes.array();
    at = offset;
  }

  /** Reads the version that a stored or sent value starts with, and refuses any other. */
  public ByteReader version(int known) {
    int version = tag();
    if (version != known) {
      throw new MalformedException("format version " + version + " is not " + known);
    }
    return this;
  }

  /**
   * Reads the version of a stored value, which would be overwritten if it counted as malformed. A
   * version that a later release may have written therefore fails the reader instead.
   */
  public ByteReader storedVersion(int newest) {
    versionUpTo(newest);
    return this;
  }

  /** Reads and returns the version of a stored value, which may be any from 1 to the newest. */
  public int versionUpTo(int newest) {
    int version = tag();
    if (version > newest && version <= newest + VERSIONS_AHEAD) {
      throw new IllegalStateException(
          "a row has format version %d, but this release knows only %d; run a newer release"
              .formatted(version, newest));
    }
    if (version < 1 || version > newest) {
      throw new MalformedException("there is no format version " + version);
    }
    return version;
  }

  public int tag() {
    return buffer[take(1)] & 0xFF;
  }

  public boolean flag() {
    return tag() != 0;
  }

  /** Reads an index into the choices. */
  public <T> T oneOf(List<T> choices) {
    int index = tag();
    if (index >= choices.size()) {
      throw new MalformedException("there is no choice " + index + " in " + choices);
    }
    return choices.get(index);
  }

  public long number() {
    long zigzag = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int next = tag();
      zigzag |= (long) (next & 0x7F) << shift;
      if (next < 0x80) {
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
    }
    throw new MalformedException("a number does not end");
  }

  public int smallNumber() {
    long number = number();
    if (number != (int) number) {
      throw new MalformedException(number + " is out of range");
    }
    return (int) number;
  }

  public long sortable() {
    int start = take(8);
    long unsigned = 0;
    for (int i = start; i < at; i++) {
      unsigned = unsigned << 8 | (buffer[i] & 0xFF);
    }
    return unsigned ^ Long.MIN_VALUE;
  }

  public String text() {
    int length = smallNumber();
    return length == 0 ? "" : new String(buffer, take(length), length, UTF_8);
  }

  public Bytes bytes() {
    int start = take(smallNumber());
    return Bytes.wrap(Arrays.copyOfRange(buffer, start, at));
  }

  public @Nullable Long optionalNumber() {
    return flag() ? number() : null;
  }

  public @Nullable String optionalText() {
    return flag() ? text() : null;
  }

  public @Nullable Bytes optionalBytes() {
    return flag() ? bytes() : null;
  }

  public <T> List<T> list(Function<ByteReader, T> read) {
    List<T> items = new ArrayList<>();
    for (int left = smallNumber(); left > 0; left--) {
      items.add(read.apply(this));
    }
    return items;
  }

  public boolean hasMore() {
    return at < buffer.length;
  }

  private int take(int count) {
    if (count < 0 || count > buffer.length - at) {
      throw new MalformedException("the value ends early, at byte " + at);
    }
    at += count;
    return at - count;
  }
}
