package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The arguments of a command that looks at one task. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class OneTask {
  @Spec(Spec.Target.MIXEE)
  CommandSpec spec;

  @Parameters(paramLabel = "ID", description = "The task's id.")
  String id;

  @Option(
      names = "--tenant",
      paramLabel = "NAME",
      description = "Its tenant, or * to search all. Default: default.")
  @Nullable String tenant;

  @Option(
      names = "--ordering-key",
      paramLabel = "KEY",
      description = "Picks among tasks with one id; '' is the one with no key.")
  @Nullable String orderingKey;

  @Option(names = "--stale", description = "Reads what is stored, even while Kafka is away.")
  boolean stale;

  /** Gets the task's own route, or with a suffix, one below it. */
  Request get(String suffix) {
    return route().request("GET", suffix);
  }

  TaskRoute route() {
    TaskRoute route = new TaskRoute(spec, id, tenant, orderingKey);
    if (stale) {
      route.allowStale();
    }
    return route;
  }
}
