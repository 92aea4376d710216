package dev.scheduler.server.cli;

import dev.scheduler.core.model.record.Durations;
import dev.scheduler.core.model.record.Times;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The flags that select tasks, for a list and for a bulk action alike. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class TaskFilter {
  @Spec(Spec.Target.MIXEE)
  CommandSpec spec;

  @Option(
      names = "--state",
      paramLabel = "STATES",
      description =
          "Any of scheduled, ready, running, retrying, suspended, succeeded, dead, cancelled and expired,"
              + " with commas between.")
  @Nullable List<String> states;

  @Option(
      names = "--tenant",
      paramLabel = "NAME",
      description = "Only this tenant's. A filter without it covers all tenants.")
  @Nullable String tenant;

  @Option(names = "--pool", paramLabel = "NAME", description = "Only this pool's.")
  @Nullable String pool;

  @Option(names = "--type", paramLabel = "TYPE", description = "Only of this type.")
  @Nullable String type;

  @Option(names = "--ordering-key", paramLabel = "KEY", description = "Only with this key.")
  @Nullable String orderingKey;

  @Option(
      names = "--late-by",
      paramLabel = "DURATION",
      description = "Only those overdue by so long, such as 5m.")
  @Nullable String lateBy;

  @Option(
      names = "--from",
      paramLabel = "TIME",
      description = "Only those due, or if final ended, from this time on.")
  @Nullable String from;

  @Option(names = "--to", paramLabel = "TIME", description = "The same, up to this time.")
  @Nullable String to;

  @Option(
      names = "--signature",
      paramLabel = "TEXT",
      description = "Only those whose last error has this signature; see failures.")
  @Nullable String signature;

  /** Whether it says more than which of the tasks with one id is meant. */
  @Option(
      names = "--due-from",
      paramLabel = "TIME",
      description = "Only those due from this time on, in any state.")
  @Nullable String dueFrom;

  @Option(names = "--due-to", paramLabel = "TIME", description = "The same, up to this time.")
  @Nullable String dueTo;

  boolean goesBeyondIdentity() {
    return states != null
        || dueFrom != null
        || dueTo != null
        || pool != null
        || type != null
        || lateBy != null
        || from != null
        || to != null
        || signature != null;
  }

  /** The filter under the names that the service knows. */
  Map<String, String> parameters() {
    Map<String, String> filter = new LinkedHashMap<>();
    String state = states == null ? null : String.join(",", states).replace(" ", "");
    put(filter, "state", "--state", state, text -> text.toLowerCase(Locale.ROOT));
    put(filter, "tenant", "--tenant", tenant, text -> text);
    put(filter, "pool", "--pool", pool, text -> text);
    put(filter, "type", "--type", type, text -> text);
    put(filter, "orderingKey", "--ordering-key", orderingKey, text -> text);
    put(filter, "lateBy", "--late-by", lateBy, text -> Durations.format(Durations.parseMs(text)));
    put(filter, "from", "--from", from, text -> Times.format(Times.parseMs(text)));
    put(filter, "to", "--to", to, text -> Times.format(Times.parseMs(text)));
    put(filter, "dueFrom", "--due-from", dueFrom, text -> Times.format(Times.parseMs(text)));
    put(filter, "dueTo", "--due-to", dueTo, text -> Times.format(Times.parseMs(text)));
    put(filter, "signature", "--signature", signature, text -> text);
    return filter;
  }

  private void put(
      Map<String, String> filter,
      String name,
      String flag,
      @Nullable String value,
      UnaryOperator<String> normalize) {
    if (value == null) {
      return;
    }
    // An unset shell variable must not widen what a bulk action hits.
    if (value.isBlank()) {
      throw new ParameterException(spec.commandLine(), flag + " is empty");
    }
    try {
      filter.put(name, normalize.apply(value));
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), flag + ": " + e.getMessage(), e);
    }
  }
}
