package dev.scheduler.core.model.record;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns the bytes of one record into a {@link TaskRecord}, or into the reason why not. */
public final class RecordParser {
  private static final String EXPECTED = "a record is one JSON object, like {\"type\":\"report\"}";

  private final JsonText text;
  private final JsonParser parser;
  private final RecordDraft draft;
  private final Set<RecordField> seen = EnumSet.noneOf(RecordField.class);

  /** The field whose value is being read, which a fault of syntax is then blamed on. */
  private @Nullable RecordField current;

  private RecordParser(JsonText text, JsonParser parser, RecordDraft draft) {
    this.draft = draft;
    this.text = text;
    this.parser = parser;
  }

  /**
   * Parses one Kafka value: exactly one JSON object in UTF-8.
   *
   * <p>The payload comes back as the bytes that it was written in, checked to be valid JSON and
   * UTF-8. An escaped lone surrogate in one of its keys counts as invalid, since it would make a
   * whole reply unreadable to a worker that uses Jackson. A malformed {@code traceparent} is
   * dropped and refuses nothing, as W3C Trace Context asks.
   */
  public static TaskRecord parse(byte @Nullable [] value) throws InvalidRecordException {
    if (value == null) {
      throw new InvalidRecordException("the value is null; " + EXPECTED);
    }
    if (value.length > Limits.RECORD_BYTES) {
      throw InvalidRecordException.oversized();
    }
    try {
      return parseJson(value, new RecordDraft());
    } catch (InvalidRecordException e) {
      throw Wrappings.explain(value).map(InvalidRecordException::new).orElse(e);
    }
  }

  /** Parses a child of a task of this tenant. */
  public static Child parseChild(byte[] value, String tenant) throws InvalidRecordException {
    if (value.length > Limits.RECORD_BYTES) {
      throw InvalidRecordException.oversized();
    }
    RecordDraft draft = new RecordDraft();
    draft.defaultTenant(tenant);
    TaskRecord record = parseJson(value, draft);
    if (record.op() != TaskRecord.Op.SCHEDULE) {
      throw RecordField.OP.refused("a child can only be scheduled; leave it out");
    } else if (!record.tenant().equals(tenant)) {
      throw RecordField.TENANT.refused(
          "a child has its parent's tenant, " + tenant + "; leave it out");
    }
    return new Child(record, draft.has(RecordField.POOL), draft.has(RecordField.PRIORITY));
  }

  /** Checks a value that goes into workers' replies, as a payload is checked. */
  public static void checkValue(byte[] value, String what) throws InvalidRecordException {
    try (JsonParser parser = JsonText.decode(value).parser()) {
      parser.nextToken();
      parser.skipChildren().finishToken();
    } catch (JsonProcessingException e) {
      throw JsonText.malformed(e, what + ": ");
    } catch (InvalidRecordException e) {
      throw new InvalidRecordException(what + ": " + e.getMessage());
    } catch (IOException e) {
      throw new UncheckedIOException("reading from memory failed", e);
    }
  }

  private static TaskRecord parseJson(byte[] value, RecordDraft draft)
      throws InvalidRecordException {
    JsonText text = JsonText.decode(value);
    try (JsonParser parser = text.parser()) {
      return new RecordParser(text, parser, draft).read();
    } catch (IOException e) {
      throw new UncheckedIOException("reading from memory failed", e);
    }
  }

  private TaskRecord read() throws IOException, InvalidRecordException {
    try {
      JsonToken first = parser.nextToken();
      if (first != JsonToken.START_OBJECT) {
        String found = first == null ? "empty" : Values.describe(parser);
        throw new InvalidRecordException("the value is " + found + "; " + EXPECTED);
      }
      readFields(/* inRetry= */ false);
    } catch (JsonProcessingException e) {
      throw JsonText.malformed(e, current == null ? "" : current.path() + ": ");
    }
    text.requireEnd(parser);
    return draft.finish();
  }

  private void readFields(boolean inRetry) throws IOException, InvalidRecordException {
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      RecordField field = RecordField.named(name, inRetry);
      if (!seen.add(field)) {
        throw field.refused("is given twice, the second time as " + Names.quote(name));
      }
      current = field;
      if (parser.nextToken() == JsonToken.START_OBJECT && field == RecordField.RETRY) {
        readFields(/* inRetry= */ true);
      } else {
        draft.read(field, parser, text);
      }
      current = null;
    }
  }
}
