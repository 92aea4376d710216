package dev.scheduler.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.scheduler.client.transport.Request;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tenants' quotas and erasure, from {@link SchedulerClient#tenants}. Changes need an admin's
 * token.
 */
public final class Tenants {
  /**
   * A tenant as the service has it.
   *
   * @param erasure {@code running} or {@code done}, once it has been erased
   * @param json all that the service said of it
   */
  public record Status(
      String name,
      boolean blocked,
      boolean paused,
      long open,
      long ready,
      long running,
      Optional<String> erasure,
      String json) {}

  /** Changes the settings that are named, and leaves the others. Null restores a default. */
  public static final class Change {
    private final ObjectNode patch = Json.mapper().createObjectNode();

    Change() {}

    /** Whether its new tasks are refused. */
    public Change blocked(boolean blocked) {
      patch.put("blocked", blocked);
      return this;
    }

    /** Whether none of its tasks starts. */
    public Change paused(boolean paused) {
      patch.put("paused", paused);
      return this;
    }

    public Change maxOpen(@Nullable Integer tasks) {
      patch.put("maxOpen", tasks);
      return this;
    }

    /** How fast it may submit over HTTP, such as {@code 100/s}. */
    public Change submitRate(@Nullable String rate) {
      patch.put("submitRate", rate);
      return this;
    }

    /** The only pools that it may use. */
    public Change pools(@Nullable Collection<String> pools) {
      patch.set("pools", Json.mapper().valueToTree(pools));
      return this;
    }
  }

  private final Service service;

  Tenants(Service service) {
    this.service = service;
  }

  /** The name {@code *} gives the defaults of all. */
  public Status get(String tenant) {
    return status(service.text(Request.of("GET", target(tenant))));
  }

  /** They are fetched a page at a time as you go through them. */
  public Stream<Status> list() {
    return service.list("/v1/tenants", Map.of(), "tenants").map(Tenants::status);
  }

  /** Changes settings, as in {@code change("acme", tenant -> tenant.maxOpen(1_000))}. */
  public Status change(String tenant, Consumer<Change> settings) {
    Change change = new Change();
    settings.accept(change);
    // The service takes POST for PATCH, which HttpURLConnection cannot send.
    return status(service.send("POST", target(tenant), change.patch.toString()));
  }

  /**
   * Blocks the tenant and begins to delete all that it has, for good. {@link #get} tells when that
   * is done.
   */
  public Status erase(String tenant) {
    return status(service.text(Request.of("DELETE", target(tenant))));
  }

  private static String target(String tenant) {
    return "/v1/tenants/"
        + Request.segment(tenant.equals("*") ? tenant : Forms.name("tenant", tenant));
  }

  private static Status status(String reply) {
    JsonNode tenant = Service.tree(reply);
    return new Status(
        tenant.path("name").asText(),
        tenant.path("blocked").asBoolean(),
        tenant.path("paused").asBoolean(),
        tenant.path("open").asLong(),
        tenant.path("ready").asLong(),
        tenant.path("running").asLong(),
        Optional.ofNullable(tenant.at("/erasure/state").textValue()),
        reply);
  }
}
