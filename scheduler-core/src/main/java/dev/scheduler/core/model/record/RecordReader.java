package dev.scheduler.core.model.record;

import dev.scheduler.core.bytes.Bytes;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads the records of a request body or a file: one object, an array of them, or objects in a row.
 *
 * <p>It holds one record at a time, so a file may have any size. It only finds where each record
 * ends and leaves the rest to {@link RecordParser}, so what it accepts is accepted from Kafka too.
 */
public final class RecordReader implements Closeable {
  private static final int FIRST_BUFFER_BYTES = 8 * 1024;
  private static final int END = -1;
  private static final int SHOWN_BYTES = 256;

  /**
   * A record and its place.
   *
   * @param json the record's own bytes, from brace to brace
   * @param position counts records from 1
   * @param line the line that the record starts on, from 1
   */
  public record Entry(TaskRecord record, Bytes json, long position, long line) {}

  private final InputStream in;

  /** Holds the bytes that are read but not yet used, from {@code start} up to {@code end}. */
  private byte[] buffer = new byte[FIRST_BUFFER_BYTES];

  private int start;
  private int end;
  private boolean drained;
  private boolean inArray;
  private long position;
  private long line = 1;
  private long linesInRecord;
  private @Nullable InvalidRecordException refusal;

  public RecordReader(InputStream in) {
    this.in = in;
  }

  /**
   * The next record, or null after the last. An empty input has none.
   *
   * @throws InvalidRecordException with a message that starts with the place, as in {@code record 3
   *     (line 7): }. Reading ends there, and later calls throw it again.
   */
  public @Nullable Entry next() throws IOException, InvalidRecordException {
    if (refusal != null) {
      throw refusal;
    }
    try {
      if (!seekRecord()) {
        return null;
      }
      byte[] json = take(measureRecord());
      Entry entry = new Entry(RecordParser.parse(json), Bytes.wrap(json), position + 1, line);
      position++;
      line += linesInRecord;
      return entry;
    } catch (InvalidRecordException e) {
      refusal = e.at(position + 1, line);
      throw refusal;
    }
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  /** Moves to the next record's opening brace, if there is one. */
  private boolean seekRecord() throws IOException, InvalidRecordException {
    int next = skipBlanks();
    if (inArray) {
      if (next == ',') {
        start++;
        next = skipBlanks();
        if (next == ']') {
          throw new InvalidRecordException("the array ends after a comma; remove that comma");
        }
        return expectRecord(next);
      }
      if (next != ']') {
        throw unexpected("a comma or the array's closing bracket");
      }
      start++;
      inArray = false;
      next = skipBlanks();
    }
    while (next == '[' && !atUtf16()) {
      start++;
      next = skipBlanks();
      if (next != ']') {
        inArray = true;
        return expectRecord(next);
      }
      start++;
      next = skipBlanks();
    }
    return next != END && expectRecord(next);
  }

  private boolean expectRecord(int next) throws IOException, InvalidRecordException {
    if (atUtf16()) {
      throw new InvalidRecordException(JsonText.UTF_16);
    }
    if (next != '{') {
      throw unexpected("a JSON object, like {\"type\":\"report\"}");
    }
    return true;
  }

  private boolean atUtf16() throws IOException {
    return peek(1) != END && JsonText.startsUtf16(peek(0), peek(1));
  }

  /** Passes white space and byte order marks, of which joined files have several. */
  private int skipBlanks() throws IOException {
    while (true) {
      int next = peek(0);
      if (next == '\n') {
        line++;
        start++;
      } else if (next == ' ' || next == '\t' || next == '\r') {
        start++;
      } else if (next == 0xEF && peek(1) == 0xBB && peek(2) == 0xBF) {
        start += 3;
      } else {
        return next;
      }
    }
  }

  /**
   * The length of the record ahead. Where it is clear that the record cannot end well, this gives
   * the length so far, and the parser finds the words.
   */
  private int measureRecord() throws IOException, InvalidRecordException {
    linesInRecord = 0;
    int depth = 0;
    boolean inString = false;
    int length = 0;
    while (length < Limits.RECORD_BYTES) {
      int next = peek(length++);
      if (next == END) {
        return end - start;
      } else if (inString) {
        if (next == '"') {
          inString = false;
        } else if (next == '\\') {
          length++;
        } else if (next == '\n') {
          return length;
        }
      } else if (next == '"') {
        inString = true;
      } else if (next == '\n') {
        linesInRecord++;
      } else if (next == '{' || next == '[') {
        if (++depth > Limits.NESTING) {
          return length;
        }
      } else if ((next == '}' || next == ']') && --depth == 0) {
        return length;
      }
    }
    throw JsonText.unended(take(Limits.RECORD_BYTES));
  }

  private InvalidRecordException unexpected(String expected) throws IOException {
    int length = 0;
    while (length < SHOWN_BYTES && peek(length) != END && peek(length) != '\n') {
      length++;
    }
    String found =
        length == 0 ? "the end of the input" : Names.quote(Bytes.wrap(take(length)).text());
    return new InvalidRecordException("expected " + expected + ", but found " + found);
  }

  private byte[] take(int length) {
    start += length;
    return Arrays.copyOfRange(buffer, start - length, start);
  }

  private int peek(int ahead) throws IOException {
    return start + ahead < end || fill(ahead) ? buffer[start + ahead] & 0xFF : END;
  }

  /** Reads until the byte so far ahead is in the buffer, unless the input ends first. */
  private boolean fill(int ahead) throws IOException {
    while (start + ahead >= end && !drained) {
      if (end == buffer.length) {
        byte[] room = start > 0 ? buffer : new byte[2 * buffer.length];
        System.arraycopy(buffer, start, room, 0, end - start);
        buffer = room;
        end -= start;
        start = 0;
      }
      int count = in.read(buffer, end, buffer.length - end);
      drained = count < 0;
      end += Math.max(count, 0);
    }
    return start + ahead < end;
  }
}
