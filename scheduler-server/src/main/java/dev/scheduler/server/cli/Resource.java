package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import java.util.Locale;

/**
 * A pool, a tenant or a schedule, as files and the API name it.
 *
 * @param tenant empty but for a schedule
 */
record Resource(Kind kind, String tenant, String name) {
  /** In the order in which they are applied. */
  enum Kind {
    TENANT,
    POOL,
    SCHEDULE;

    String label() {
      return name().toLowerCase(Locale.ROOT);
    }

    String plural() {
      return label() + "s";
    }
  }

  /** The one that a reply shows. */
  static Resource of(Kind kind, JsonObject shown) {
    return kind == Kind.SCHEDULE
        ? new Resource(kind, shown.text("tenant"), shown.text("id"))
        : new Resource(kind, "", shown.text("name"));
  }

  String target(boolean dryRun) {
    return "/v1/"
        + kind.plural()
        + "/"
        + Request.segment(name)
        + Service.query("tenant", tenant, "dryRun", dryRun ? "true" : "");
  }

  @Override
  public String toString() {
    return kind.label() + " " + name + (tenant.isEmpty() ? "" : " of tenant " + tenant);
  }
}
