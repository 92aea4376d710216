package dev.scheduler.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tasks that a filter selects, from {@link SchedulerClient#tasks}. Each call asks anew. */
public final class Tasks {
  private final Service service;
  private final TaskFilter filter;
  private final @Nullable JsonCodec codec;

  Tasks(Service service, TaskFilter filter, @Nullable JsonCodec codec) {
    this.service = service;
    this.filter = filter;
    this.codec = codec;
  }

  /**
   * Open tasks by their time, then final ones with the latest first, without payloads and results.
   * They are fetched a page at a time as you go through them.
   */
  public Stream<TaskStatus> list() {
    return service
        .list("/v1/tasks", filter.conditions(), "tasks")
        .map(task -> new TaskStatus(task, codec));
  }

  /** Cancels the open ones, and gives their number. If it throws, some may have been cancelled. */
  public long cancel() {
    return bulk("cancel", false);
  }

  /**
   * Makes the waiting ones due now, starts those over that did not succeed, and gives their number.
   */
  public long retry() {
    return bulk("retry", false);
  }

  /** How many {@link #cancel} would act on. */
  public long countCancellable() {
    return bulk("cancel", true);
  }

  /** How many {@link #retry} would act on. */
  public long countRetriable() {
    return bulk("retry", true);
  }

  private long bulk(String action, boolean dryRun) {
    ObjectNode body = Json.mapper().createObjectNode().put("action", action).put("dryRun", dryRun);
    filter.conditions().forEach(body.putObject("filter")::put);
    long count = 0;
    do {
      JsonNode reply = Service.tree(service.send("POST", "/v1/bulk", body.toString()));
      count += reply.path("count").asLong();
      body.set("cursor", reply.get("cursor"));
    } while (body.path("cursor").isTextual());
    return count;
  }
}
