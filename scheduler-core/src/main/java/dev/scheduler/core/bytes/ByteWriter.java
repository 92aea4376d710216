package dev.scheduler.core.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Collection;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Writes what {@link ByteReader} reads. */
public final class ByteWriter {
  private byte[] buffer;
  private int size;

  public ByteWriter() {
    this(64);
  }

  public ByteWriter(int expectedBytes) {
    buffer = new byte[expectedBytes];
  }

  /** Writes the low eight bits. */
  public ByteWriter tag(int value) {
    reserve(1);
    buffer[size++] = (byte) value;
    return this;
  }

  public ByteWriter flag(boolean value) {
    return tag(value ? 1 : 0);
  }

  /** Writes a number in as few bytes as its magnitude needs. */
  public ByteWriter number(long value) {
    reserve(10);
    long zigzag = (value << 1) ^ (value >> 63);
    while ((zigzag & ~0x7FL) != 0) {
      buffer[size++] = (byte) (zigzag | 0x80);
      zigzag >>>= 7;
    }
    buffer[size++] = (byte) zigzag;
    return this;
  }

  /** Writes a number in eight bytes that sort as the numbers do. */
  public ByteWriter sortable(long value) {
    reserve(8);
    long unsigned = value ^ Long.MIN_VALUE;
    for (int shift = 56; shift >= 0; shift -= 8) {
      buffer[size++] = (byte) (unsigned >>> shift);
    }
    return this;
  }

  public ByteWriter text(String value) {
    byte[] utf8 = value.getBytes(UTF_8);
    return number(utf8.length).raw(utf8);
  }

  public ByteWriter bytes(Bytes value) {
    return number(value.length()).raw(value.array());
  }

  public ByteWriter optionalNumber(@Nullable Long value) {
    return value == null ? flag(false) : flag(true).number(value);
  }

  public ByteWriter optionalText(@Nullable String value) {
    return value == null ? flag(false) : flag(true).text(value);
  }

  public ByteWriter optionalBytes(@Nullable Bytes value) {
    return value == null ? flag(false) : flag(true).bytes(value);
  }

  /** Appends bytes with no length before them. */
  public ByteWriter raw(byte[] value) {
    reserve(value.length);
    System.arraycopy(value, 0, buffer, size, value.length);
    size += value.length;
    return this;
  }

  public int size() {
    return size;
  }

  public Bytes toBytes() {
    return Bytes.wrap(Arrays.copyOf(buffer, size));
  }

  private void reserve(int more) {
    if (size + more > buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.max(size + more, buffer.length * 2));
    }
  }

  /** Writes the number of items, and then each. */
  public <T> ByteWriter list(Collection<T> items, BiConsumer<T, ByteWriter> write) {
    number(items.size());
    items.forEach(item -> write.accept(item, this));
    return this;
  }
}
