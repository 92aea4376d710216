package dev.scheduler.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.client.transport.Reply;
import dev.scheduler.client.transport.Request;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * One tenant's recurring schedules, from {@link SchedulerClient#schedules}. Calls fail as the
 * client's do.
 */
public final class Schedules {
  private final Function<Request, Reply> service;
  private final String tenant;

  Schedules(Function<Request, Reply> service, String tenant) {
    this.service = service;
    this.tenant = tenant;
  }

  /**
   * Creates or replaces a schedule, in its task's tenant if that names one. Saving the same again
   * changes nothing.
   */
  public ScheduleStatus put(Schedule schedule) {
    Schedules owner =
        schedule.tenant().equals(Task.DEFAULT_NAME)
            ? this
            : new Schedules(service, schedule.tenant());
    return new ScheduleStatus(
        read(
            service.apply(
                new Request(
                    "PUT",
                    owner.target(schedule.id(), ""),
                    schedule.toJson().getBytes(UTF_8),
                    Duration.ofSeconds(15)))));
  }

  /** The schedule, with its recent runs, if there is one. */
  public Optional<ScheduleStatus> get(String id) {
    Reply reply = call("GET", id, "");
    return reply.status() == 404 ? Optional.empty() : Optional.of(new ScheduleStatus(read(reply)));
  }

  /** All of them, by id. */
  public List<ScheduleStatus> list() {
    List<ScheduleStatus> all = new ArrayList<>();
    for (String cursor = ""; cursor != null; ) {
      JsonNode page =
          read(
              service.apply(
                  Request.of(
                      "GET",
                      "/v1/schedules"
                          + Request.query(
                              Map.of("tenant", tenant, "limit", "1000", "cursor", cursor)))));
      page.path("schedules").forEach(schedule -> all.add(new ScheduleStatus(schedule)));
      cursor = page.path("cursor").textValue();
    }
    return all;
  }

  /** Makes no more runs until it is resumed. */
  public ScheduleStatus pause(String id) {
    return new ScheduleStatus(read(call("POST", id, "/pause")));
  }

  /** Goes on from now. The paused times are not made up. */
  public ScheduleStatus resume(String id) {
    return new ScheduleStatus(read(call("POST", id, "/resume")));
  }

  /** Makes one more run now, and gives its task's id. */
  public String run(String id) {
    // With its time named, the run is made once, however often the call is repeated.
    String at = "&at=" + Instant.now().truncatedTo(ChronoUnit.MILLIS);
    return read(service.apply(Request.of("POST", target(id, "/run") + at))).path("run").asText();
  }

  /** Deletes a schedule, if there is one. Tasks that it has made stay. */
  public void delete(String id) {
    Reply reply = call("DELETE", id, "");
    if (!reply.ok() && reply.status() != 404) {
      throw new SchedulerException(reply);
    }
  }

  private Reply call(String method, String id, String suffix) {
    return service.apply(Request.of(method, target(id, suffix)));
  }

  private String target(String id, String suffix) {
    return "/v1/schedules/"
        + Request.segment(Forms.text("id", id))
        + suffix
        + Request.query(Map.of("tenant", tenant));
  }

  private static JsonNode read(Reply reply) {
    if (!reply.ok()) {
      throw new SchedulerException(reply);
    }
    try {
      return Json.mapper(null).readTree(reply.text());
    } catch (JsonProcessingException e) {
      throw new SchedulerException(0, "the reply is not JSON: " + e.getOriginalMessage(), e);
    }
  }
}
