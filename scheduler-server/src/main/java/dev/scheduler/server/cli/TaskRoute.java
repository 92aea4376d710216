package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import dev.scheduler.core.model.record.Names;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** The routes about one task. */
final class TaskRoute {
  private final String path;
  private final Map<String, String> parameters = new LinkedHashMap<>();

  TaskRoute(CommandSpec spec, String id, @Nullable String tenant, @Nullable String orderingKey) {
    try {
      this.path = "/v1/tasks/" + Request.segment(Names.checkText("id", id));
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), e.getMessage(), e);
    }
    if (tenant != null) {
      parameters.put("tenant", tenant);
    }
    if (orderingKey != null) {
      parameters.put("orderingKey", orderingKey);
    }
  }

  /** Asks for what is stored, without waiting for records that are still in Kafka. */
  void allowStale() {
    parameters.put("stale", "true");
  }

  TaskRoute with(String parameter, String value) {
    parameters.put(parameter, value);
    return this;
  }

  /** A call to the task's own route, or with a suffix such as {@code /retry}, to one below it. */
  Request request(String method, String suffix) {
    return Request.of(method, path + suffix + Request.query(parameters));
  }
}
