package dev.scheduler.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.scheduler.client.transport.Request;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The pools' settings and load, from {@link SchedulerClient#pools}. Changes need an admin's token.
 */
public final class Pools {
  /**
   * A pool as the service has it.
   *
   * @param desiredSlots the running tasks, and the ready ones that lack only a slot
   * @param json all that the service said of it
   */
  public record Status(
      String name,
      boolean paused,
      long ready,
      long running,
      long slots,
      long desiredSlots,
      String json) {}

  /** Changes the settings that are named, and leaves the others. Null restores a default. */
  public static final class Change {
    private final ObjectNode patch = Json.mapper().createObjectNode();

    Change() {}

    public Change paused(boolean paused) {
      patch.put("paused", paused);
      return this;
    }

    /** How long a worker may be silent before its attempts are lost. */
    public Change lease(@Nullable Duration lease) {
      patch.put("lease", lease == null ? null : Forms.limit("lease", lease));
      return this;
    }

    /** Whether whole workers go to tenants. */
    public Change dedicated(boolean dedicated) {
      patch.put("allocation", dedicated ? "dedicated" : "shared");
      return this;
    }

    /** Whether a dedicated worker is retired after it has served one tenant. */
    public Change recycle(boolean recycle) {
      patch.put("recycle", recycle);
      return this;
    }

    /** A tenant's share and limits, or with {@code *} every tenant's defaults. */
    public Change tenant(String tenant, Consumer<Limits> limits) {
      limits.accept(new Limits(patch.withObjectProperty("tenants").withObjectProperty(tenant)));
      return this;
    }

    /** A type's limits. It has no weight and no reservation. */
    public Change type(String type, Consumer<Limits> limits) {
      limits.accept(new Limits(patch.withObjectProperty("types").withObjectProperty(type)));
      return this;
    }
  }

  /** The part of a {@link Change} for one tenant or type. */
  public static final class Limits {
    private final ObjectNode patch;

    Limits(ObjectNode patch) {
      this.patch = patch;
    }

    public Limits weight(@Nullable Integer weight) {
      patch.put("weight", weight);
      return this;
    }

    public Limits reserved(@Nullable Integer slots) {
      patch.put("reserved", slots);
      return this;
    }

    public Limits maxRunning(@Nullable Integer attempts) {
      patch.put("maxRunning", attempts);
      return this;
    }

    /** How fast attempts may start, such as {@code 100/s}. */
    public Limits rate(@Nullable String rate) {
      patch.put("rate", rate);
      return this;
    }

    public Limits paused(boolean paused) {
      patch.put("paused", paused);
      return this;
    }
  }

  private final Service service;

  Pools(Service service) {
    this.service = service;
  }

  /** A pool that nobody has named yet has the defaults. */
  public Status get(String pool) {
    return status(service.text(Request.of("GET", target(pool))));
  }

  public List<Status> list() {
    return service.list("/v1/pools", Map.of(), "pools").map(Pools::status).toList();
  }

  /** Changes settings, as in {@code change("pdf", pool -> pool.paused(true))}. */
  public Status change(String pool, Consumer<Change> settings) {
    Change change = new Change();
    settings.accept(change);
    // The service takes POST for PATCH, which HttpURLConnection cannot send.
    return status(service.send("POST", target(pool), change.patch.toString()));
  }

  /** Restores all its defaults. */
  public Status reset(String pool) {
    return status(service.text(Request.of("DELETE", target(pool))));
  }

  private static String target(String pool) {
    return "/v1/pools/" + Request.segment(Forms.name("pool", pool));
  }

  private static Status status(String reply) {
    JsonNode pool = Service.tree(reply);
    return new Status(
        pool.path("name").asText(),
        pool.path("paused").asBoolean(),
        pool.path("ready").asLong(),
        pool.path("running").asLong(),
        pool.path("slots").asLong(),
        pool.path("desiredSlots").asLong(),
        reply);
  }
}
