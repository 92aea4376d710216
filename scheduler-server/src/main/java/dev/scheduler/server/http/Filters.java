package dev.scheduler.server.http;

import com.fasterxml.jackson.annotation.JsonFormat;
import dev.scheduler.core.model.record.Durations;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.query.Filter;
import dev.scheduler.core.query.Status;
import dev.scheduler.server.access.Caller;
import java.lang.reflect.RecordComponent;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a filter from a list's query or a bulk action's body. An empty value means none. */
final class Filters {
  /** A filter in a body. A list takes the same fields as parameters. */
  @BodyFields.OnlyOnce
  record Given(
      @JsonFormat(with = JsonFormat.Feature.ACCEPT_SINGLE_VALUE_AS_ARRAY)
          @Nullable List<String> state,
      @Nullable String tenant,
      @Nullable String pool,
      @Nullable String type,
      @Nullable String orderingKey,
      @Nullable String lateBy,
      @Nullable String from,
      @Nullable String to,
      @Nullable String signature,
      @Nullable String dueFrom,
      @Nullable String dueTo) {}

  static final List<String> FIELDS =
      Stream.of(Given.class.getRecordComponents()).map(RecordComponent::getName).toList();

  private static final List<String> STATES = Stream.of(Status.values()).map(Status::label).toList();

  /** The '+' of an offset, which a query turns into a space unless it is encoded. */
  private static final Pattern LOST_PLUS =
      Pattern.compile("(?<=\\d:\\d\\d(\\.\\d{1,9})?) (?=\\d\\d)");

  private Filters() {}

  /** The fields of a bulk action's filter, in the form that a query has them. */
  static Map<String, String> fields(Given filter) {
    Map<String, String> fields = new HashMap<>();
    Json.fields(filter)
        .forEach(
            (field, given) -> {
              if (given != null) {
                String value =
                    given instanceof List<?> list
                        ? list.stream().map(String::valueOf).collect(Collectors.joining(","))
                        : given.toString();
                // An unset shell variable must not widen a bulk action to every task.
                if (value.isEmpty()) {
                  throw Problem.badRequest(
                      "the filter's " + field + " is empty; leave it out to match all");
                }
                fields.put(field, value);
              }
            });
    return fields;
  }

  /** Reads a filter, and confines it to the caller's tenants. */
  static Filter read(Map<String, String> given, Caller caller, long nowMs) {
    Map<String, String> fields = new HashMap<>(given);
    fields.values().removeIf(String::isEmpty);
    fields.remove("tenant", "*");
    Set<Status> statuses = statuses(fields.get("state"));
    long toMs = time(fields, "to", Filter.LATEST_MS);
    String lateBy = fields.get("lateBy");
    if (lateBy != null) {
      toMs =
          Math.min(toMs, nowMs + 1 - Problem.checking("lateBy", () -> Durations.parseMs(lateBy)));
      statuses.removeIf(
          status -> fields.containsKey("state") ? status.state.isFinal() : status != Status.READY);
    }
    return new Filter(
        statuses,
        caller.narrowTenant(name(fields, "tenant")),
        name(fields, "pool"),
        fields.get("type"),
        fields.get("orderingKey"),
        time(fields, "from", Filter.EARLIEST_MS),
        toMs,
        nowMs,
        fields.get("signature"),
        fields.containsKey("dueFrom") || fields.containsKey("dueTo")
            ? new Filter.Due(
                time(fields, "dueFrom", Filter.EARLIEST_MS),
                time(fields, "dueTo", Filter.LATEST_MS))
            : null);
  }

  private static Set<Status> statuses(@Nullable String given) {
    if (given == null) {
      return EnumSet.allOf(Status.class);
    }
    Set<Status> statuses = EnumSet.noneOf(Status.class);
    for (String state : given.split(",", -1)) {
      statuses.add(
          Status.valueOf(Spelling.of("state", state.strip(), STATES).toUpperCase(Locale.ROOT)));
    }
    return statuses;
  }

  private static @Nullable String name(Map<String, String> fields, String field) {
    String value = fields.get(field);
    return value == null ? null : Problem.checking(field, () -> Names.checkName(field, value));
  }

  /** The parameter {@code since}: a time, or a duration before now. */
  static long since(Map<String, String> query, long absent, long nowMs) {
    String value = query.getOrDefault("since", "").strip();
    if (value.isEmpty()) {
      return absent;
    }
    return Math.max(
        0,
        value.matches("\\d{4}-.*")
            ? time(query, "since", absent)
            : nowMs - Problem.checking("since", () -> Durations.parseMs(value)));
  }

  static long time(Map<String, String> fields, String field, long absent) {
    String value = fields.get(field);
    return value == null
        ? absent
        : Problem.checking(field, () -> Times.parseMs(LOST_PLUS.matcher(value).replaceFirst("+")));
  }
}
