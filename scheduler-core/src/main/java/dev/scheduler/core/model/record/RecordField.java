package dev.scheduler.core.model.record;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The fields that a record may have, under any of their spellings. */
enum RecordField {
  TYPE("type", Group.RECORD),
  ID("id", Group.RECORD),
  PAYLOAD("payload", Group.RECORD),
  TENANT("tenant", Group.RECORD),
  POOL("pool", Group.RECORD),
  RUN_AT("runAt", Group.RECORD),
  DELAY("delay", Group.RECORD),
  ORDERING_KEY("orderingKey", Group.RECORD),
  PRIORITY("priority", Group.RECORD),
  RETRY("retry", Group.RECORD),
  TIMEOUT("timeout", Group.RECORD),
  EXPIRE_AFTER("expireAfter", Group.RECORD),
  REVISION("revision", Group.RECORD),
  TRACEPARENT("traceparent", Group.RECORD),
  OP("op", Group.RECORD),
  AFTER("after", Group.RECORD),
  NOTIFY("notify", Group.RECORD),
  SIGNAL("signal", Group.RECORD),
  MAX_ATTEMPTS("maxAttempts", Group.RETRY),
  BACKOFF("backoff", Group.RETRY),
  MAX_BACKOFF("maxBackoff", Group.RETRY),
  VERSION("version", Group.PAGERDUTY),
  ORDERING_ID("orderingId", Group.PAGERDUTY),
  SCHEDULED_TIME("scheduledTime", Group.PAGERDUTY),
  UNIQUENESS_KEY("uniquenessKey", Group.PAGERDUTY),
  TASK_DATA("taskData", Group.PAGERDUTY);

  private enum Group {
    RECORD,
    RETRY,
    PAGERDUTY
  }

  private static final Map<String, RecordField> BY_SPELLING = new HashMap<>();

  static {
    for (RecordField field : values()) {
      // The usual spelling is here too, so that finding it takes no folding.
      BY_SPELLING.put(field.spelling, field);
      BY_SPELLING.put(Names.fold(field.spelling), field);
    }
  }

  private final String spelling;
  private final Group group;
  private final String path;

  RecordField(String spelling, Group group) {
    this.spelling = spelling;
    this.group = group;
    this.path = group == Group.RETRY ? "retry." + spelling : spelling;
  }

  /** The field of this name in the record itself, or in its {@code retry}. */
  static RecordField named(String name, boolean inRetry) throws InvalidRecordException {
    RecordField field = BY_SPELLING.get(name);
    if (field == null) {
      field = BY_SPELLING.get(Names.fold(name));
    }
    if (field != null && (field.group == Group.RETRY) == inRetry) {
      return field;
    }
    String unknown = "unknown field " + Names.quote(name) + (inRetry ? " in retry" : "");
    if (field != null) {
      throw new InvalidRecordException(
          unknown + "; " + field.spelling + " belongs " + (inRetry ? "beside" : "in") + " retry");
    }
    List<String> known =
        Arrays.stream(values())
            .filter(candidate -> !inRetry || candidate.group == Group.RETRY)
            .map(candidate -> candidate.spelling)
            .toList();
    RecordField nearest = BY_SPELLING.getOrDefault(Names.nearest(name, known), TYPE);
    throw new InvalidRecordException(unknown + "; the nearest known one is " + nearest.advice());
  }

  /** The field that one of PagerDuty Scheduler's stands for; any other stands for itself. */
  RecordField counterpart() {
    return switch (this) {
      case VERSION -> REVISION;
      case ORDERING_ID -> ORDERING_KEY;
      case SCHEDULED_TIME -> RUN_AT;
      case UNIQUENESS_KEY -> ID;
      case TASK_DATA -> PAYLOAD;
      default -> this;
    };
  }

  boolean fromPagerDuty() {
    return group == Group.PAGERDUTY;
  }

  /** The name in messages, such as {@code retry.backoff}. */
  String path() {
    return path;
  }

  InvalidRecordException refused(String cause) {
    return new InvalidRecordException(path + ": " + cause);
  }

  private String advice() {
    return fromPagerDuty()
        ? counterpart().path + " (" + path + " in PagerDuty Scheduler's record)"
        : path;
  }
}
