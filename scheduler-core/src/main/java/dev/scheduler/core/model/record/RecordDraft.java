package dev.scheduler.core.model.record;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.record.TaskRecord.Op;
import dev.scheduler.core.model.task.RetryPolicy;
import dev.scheduler.core.model.task.TaskKey;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A record while it is read: each field's meaning and default, and the rules between fields. */
final class RecordDraft {
  private static final String DEFAULT = "default";
  private static final Bytes NO_PAYLOAD = Bytes.utf8("null");
  private static final long DEFAULT_TIMEOUT_MS = 3_600_000;
  private static final int MAX_PRIORITY = 9;

  /**
   * The longest delay. It is counted from a fixed day in the past, since the parser reads no clock.
   */
  private static final long MAX_DELAY_MS = Times.MAX_MS - Times.parseMs("2025-01-01T00:00Z");

  /** The fields that have a value. */
  private final Set<RecordField> given = EnumSet.noneOf(RecordField.class);

  private Op op = Op.SCHEDULE;
  private @Nullable String id;
  private String tenant = DEFAULT;
  private String orderingKey = "";
  private String type = "";
  private String pool = DEFAULT;
  private int priority;
  private Bytes payload = NO_PAYLOAD;
  private @Nullable Long runAtMs;
  private @Nullable Long delayMs;
  private int maxAttempts = RetryPolicy.DEFAULT.maxAttempts();
  private long backoffMs = RetryPolicy.DEFAULT.backoffMs();
  private @Nullable Long maxBackoffMs;
  private long timeoutMs = DEFAULT_TIMEOUT_MS;
  private @Nullable Long expireAfterMs;
  private @Nullable Long revision;
  private @Nullable String traceparent;
  private List<TaskKey> after = List.of();
  private boolean notifies;
  private String signal = "";

  private @Nullable RecordField firstFromPagerDuty;
  private @Nullable String uniquenessKey;
  private @Nullable String scheduledTime;

  /** Takes the value that the parser is at. That of {@code retry} comes field by field. */
  void read(RecordField field, JsonParser parser, JsonText text)
      throws IOException, InvalidRecordException {
    if (absent(field, parser)) {
      return;
    }
    given.add(field);
    if (firstFromPagerDuty == null && field.fromPagerDuty()) {
      firstFromPagerDuty = field;
    }
    switch (field) {
      case OP -> op = Values.op(parser);
      case ID -> id = text(field, Values.stringOrDigits(parser, field));
      case TENANT -> tenant = name(field, Values.stringOrDigits(parser, field));
      case ORDERING_KEY, ORDERING_ID ->
          orderingKey = text(field, Values.stringOrDigits(parser, field));
      case TYPE -> type = text(field, Values.string(parser, field));
      case POOL -> pool = name(field, Values.string(parser, field));
      case PRIORITY -> priority = (int) Values.whole(parser, field, -MAX_PRIORITY, MAX_PRIORITY);
      case PAYLOAD, TASK_DATA -> payload = text.takeValue(parser);
      case RUN_AT -> runAtMs = Values.timeMs(parser, field);
      case DELAY -> delayMs = delayMs(parser);
      case RETRY -> throw Values.mismatch(parser, field, "an object like {\"maxAttempts\":3}");
      case MAX_ATTEMPTS -> maxAttempts = (int) Values.whole(parser, field, 1, Integer.MAX_VALUE);
      case BACKOFF -> backoffMs = Values.durationMs(parser, field);
      case MAX_BACKOFF -> maxBackoffMs = Values.durationMs(parser, field);
      case TIMEOUT -> timeoutMs = limitMs(parser, field);
      case EXPIRE_AFTER -> expireAfterMs = limitMs(parser, field);
      case REVISION -> revision = Values.whole(parser, field, 0, Long.MAX_VALUE);
      case TRACEPARENT -> {
        traceparent = TraceParents.validOrNull(parser.getText());
        parser.skipChildren();
      }
      case AFTER -> after = Dependencies.read(parser);
      case NOTIFY -> notifies = Values.flag(parser, field);
      case SIGNAL -> signal = text(field, Values.stringOrDigits(parser, field));
      // The version is ignored, since the other fields show whether the format can be read.
      case VERSION -> parser.skipChildren();
      case UNIQUENESS_KEY -> uniquenessKey = Values.stringOrDigits(parser, field);
      case SCHEDULED_TIME -> {
        runAtMs = Values.timeMs(parser, field);
        scheduledTime = parser.getText();
      }
    }
  }

  TaskRecord finish() throws InvalidRecordException {
    if (firstFromPagerDuty != null) {
      adoptPagerDutyRecord(firstFromPagerDuty);
    }
    refuseBoth(RecordField.RUN_AT, RecordField.DELAY);
    checkSignal();
    if (op == Op.CANCEL_ALL) {
      checkCancelAll();
    } else if (type.isEmpty() && op != Op.CANCEL && op != Op.SIGNAL) {
      throw RecordField.TYPE.refused("is required; it names the handler to run");
    }
    if (id == null && op != Op.SCHEDULE && op != Op.CANCEL_ALL) {
      throw RecordField.ID.refused(
          "is required to " + op.name().toLowerCase(Locale.ROOT) + " a task");
    }
    List<TaskKey> dependencies =
        after.isEmpty()
            ? after
            : after.stream().map(key -> new TaskKey(tenant, key.orderingKey(), key.id())).toList();
    if (id != null
        && !after.isEmpty()
        && dependencies.contains(new TaskKey(tenant, orderingKey, id))) {
      throw RecordField.AFTER.refused("names the task itself, which would wait for ever");
    }
    return new TaskRecord(
        op,
        id,
        tenant,
        orderingKey,
        type,
        pool,
        priority,
        payload,
        runAtMs,
        delayMs,
        retry(),
        timeoutMs,
        expireAfterMs,
        revision,
        traceparent,
        dependencies,
        notifies,
        signal);
  }

  boolean has(RecordField field) {
    return given.contains(field);
  }

  /** Until the record names its own. */
  void defaultTenant(String name) {
    tenant = name;
  }

  /**
   * A field that seems to narrow it must not be passed over, since more would be cancelled than was
   * meant.
   */
  private void checkCancelAll() throws InvalidRecordException {
    if (orderingKey.isEmpty()) {
      throw RecordField.ORDERING_KEY.refused(
          "is required; cancel-all cancels the tasks of one ordering key");
    }
    for (RecordField field :
        List.of(
            RecordField.TYPE,
            RecordField.POOL,
            RecordField.RUN_AT,
            RecordField.DELAY,
            RecordField.AFTER)) {
      if (given.contains(field)) {
        throw field.refused(
            "has no effect on cancel-all, which cancels all open tasks of the key at once; leave it out");
      }
    }
  }

  private void checkSignal() throws InvalidRecordException {
    if (op != Op.SIGNAL && !signal.isEmpty()) {
      throw RecordField.SIGNAL.refused("is only for a record with \"op\":\"signal\"");
    } else if (op == Op.SIGNAL && signal.isEmpty()) {
      throw RecordField.SIGNAL.refused("is required; it is the name that the task waits for");
    } else if (op == Op.SIGNAL && payload.length() > Limits.STEP_BYTES) {
      throw RecordField.PAYLOAD.refused(
          "has " + payload.length() + " bytes, and a signal's limit is 64 KiB");
    }
    for (RecordField field :
        op == Op.SIGNAL
            ? List.of(RecordField.RUN_AT, RecordField.DELAY, RecordField.AFTER)
            : List.<RecordField>of()) {
      if (given.contains(field)) {
        throw field.refused("cannot put a signal off; leave it out");
      }
    }
  }

  private RetryPolicy retry() {
    // A cap that nobody asked for must not shorten a first pause that somebody did.
    long defaultCapMs = Math.max(backoffMs, RetryPolicy.DEFAULT.maxBackoffMs());
    RetryPolicy retry =
        new RetryPolicy(maxAttempts, backoffMs, requireNonNullElse(maxBackoffMs, defaultCapMs));
    return retry.equals(RetryPolicy.DEFAULT) ? RetryPolicy.DEFAULT : retry;
  }

  private void adoptPagerDutyRecord(RecordField first) throws InvalidRecordException {
    if (uniquenessKey == null || scheduledTime == null) {
      throw first.refused(
          "is known only in PagerDuty Scheduler's record, which needs both uniquenessKey and"
              + " scheduledTime; otherwise use "
              + first.counterpart().path());
    }
    refuseBoth(RecordField.UNIQUENESS_KEY, RecordField.ID);
    refuseBoth(RecordField.SCHEDULED_TIME, RecordField.RUN_AT);
    refuseBoth(RecordField.SCHEDULED_TIME, RecordField.DELAY);
    refuseBoth(RecordField.ORDERING_ID, RecordField.ORDERING_KEY);
    refuseBoth(RecordField.TASK_DATA, RecordField.PAYLOAD);
    id = text(RecordField.UNIQUENESS_KEY, uniquenessKey + "@" + scheduledTime);
    if (type.isEmpty()) {
      type = DEFAULT;
    }
  }

  private void refuseBoth(RecordField one, RecordField other) throws InvalidRecordException {
    if (given.contains(one) && given.contains(other)) {
      throw new InvalidRecordException(
          "both " + one.path() + " and " + other.path() + " are given; keep one of them");
    }
  }

  private static boolean absent(RecordField field, JsonParser parser) throws IOException {
    return switch (field) {
      case PAYLOAD, TASK_DATA, UNIQUENESS_KEY -> parser.hasToken(JsonToken.VALUE_NULL);
      default -> Values.absent(parser);
    };
  }

  private static long delayMs(JsonParser parser) throws IOException, InvalidRecordException {
    long ms = Values.durationMs(parser, RecordField.DELAY);
    if (ms > MAX_DELAY_MS) {
      throw RecordField.DELAY.refused(Names.quote(parser.getText()) + " ends past the year 9999");
    }
    return ms;
  }

  /** Many tools take zero for "no limit". Here it would silently doom the task. */
  private static long limitMs(JsonParser parser, RecordField field)
      throws IOException, InvalidRecordException {
    long ms = Values.durationMs(parser, field);
    if (ms == 0) {
      throw field.refused("0 leaves the task no time to run; give a longer one, or leave it out");
    }
    return ms;
  }

  private static String name(RecordField field, String value) throws InvalidRecordException {
    try {
      return Names.checkName(field.path(), value);
    } catch (IllegalArgumentException e) {
      throw new InvalidRecordException(String.valueOf(e.getMessage()));
    }
  }

  static String text(RecordField field, String value) throws InvalidRecordException {
    try {
      return Names.checkText(field.path(), value);
    } catch (IllegalArgumentException e) {
      throw new InvalidRecordException(String.valueOf(e.getMessage()));
    }
  }
}
