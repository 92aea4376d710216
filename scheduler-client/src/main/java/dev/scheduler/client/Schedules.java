package dev.scheduler.client;

import dev.scheduler.client.transport.Request;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * One tenant's recurring schedules, from {@link SchedulerClient#schedules}. Calls fail as the
 * client's do.
 */
public final class Schedules {
  private final Service service;
  private final String tenant;

  Schedules(Service service, String tenant) {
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
    return status(service.send("PUT", owner.target(schedule.id(), ""), schedule.toJson()));
  }

  /** The schedule, with its recent runs, if there is one. */
  public Optional<ScheduleStatus> get(String id) {
    return service.find(Request.of("GET", target(id, ""))).map(Schedules::status);
  }

  /** All of them, by id. */
  public List<ScheduleStatus> list() {
    return service
        .list("/v1/schedules", Map.of("tenant", tenant), "schedules")
        .map(Schedules::status)
        .collect(Collectors.toList());
  }

  /** Makes no more runs until it is resumed. */
  public ScheduleStatus pause(String id) {
    return status(service.text(Request.of("POST", target(id, "/pause"))));
  }

  /** Goes on from now. The paused times are not made up. */
  public ScheduleStatus resume(String id) {
    return status(service.text(Request.of("POST", target(id, "/resume"))));
  }

  /** Makes one more run now, and gives its task's id. */
  public String run(String id) {
    // With its time named, the run is made once, however often the call is repeated.
    String at = "&at=" + Instant.now().truncatedTo(ChronoUnit.MILLIS);
    return Service.tree(service.text(Request.of("POST", target(id, "/run") + at)))
        .path("run")
        .asText();
  }

  /**
   * Makes the runs that do not exist for the past times from one to another, both included, and
   * gives how many it made.
   */
  public int backfill(String id, Instant from, Instant to) {
    String span = "{\"from\":\"%s\",\"to\":\"%s\"}".formatted(from, to);
    return Service.tree(service.send("POST", target(id, "/backfill"), span)).path("count").asInt();
  }

  /** Deletes a schedule, if there is one. Tasks that it has made stay. */
  public void delete(String id) {
    var unused = service.find(Request.of("DELETE", target(id, "")));
  }

  private String target(String id, String suffix) {
    return "/v1/schedules/"
        + Request.segment(Forms.text("id", id))
        + suffix
        + Request.query(Map.of("tenant", tenant));
  }

  private static ScheduleStatus status(String reply) {
    return new ScheduleStatus(Service.tree(reply));
  }
}
