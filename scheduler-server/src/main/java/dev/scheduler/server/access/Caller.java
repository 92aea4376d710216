package dev.scheduler.server.access;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Who is calling, and how far they may go. Each check throws a {@link DeniedException}.
 *
 * @param name that of the token, or empty where the service has no tokens
 * @param tenants those that it may touch, or {@link #ALL}
 * @param pools those that it may poll or give work to, or {@link #ALL}
 * @param maxCalls how many calls of one kind it may have open on an instance
 * @param among how many tokens there are, its own included
 */
public record Caller(
    String name, Role role, List<String> tenants, List<String> pools, int maxCalls, int among) {
  public static final List<String> ALL = List.of("*");
  static final Caller ANYONE = new Caller("", Role.ADMIN, ALL, ALL);

  /** The only caller, with no limit of its own. */
  public Caller(String name, Role role, List<String> tenants, List<String> pools) {
    this(name, role, tenants, pools, Integer.MAX_VALUE, 1);
  }

  public boolean seesPayloads() {
    return role != Role.VIEWER;
  }

  public boolean hasAllPools() {
    return pools.equals(ALL);
  }

  public String requireTenant(String tenant) {
    return require("tenant", tenant, tenants);
  }

  public String requirePool(String pool) {
    return require("pool", pool, pools);
  }

  /**
   * The tenant to search, or null for all. If the call names none, a token with one tenant gets
   * that tenant, and a token that lists several is refused.
   */
  public @Nullable String narrowTenant(@Nullable String tenant) {
    return narrow("tenant", tenant, tenants);
  }

  /** As {@link #narrowTenant}, for a pool. */
  public @Nullable String narrowPool(@Nullable String pool) {
    return narrow("pool", pool, pools);
  }

  Caller require(Need need) {
    if (!role.meets(need)) {
      throw DeniedException.forbidden(
          "token %s has the role %s, which may not make this call".formatted(name, role.label()));
    }
    return this;
  }

  private String require(String kind, String wanted, List<String> allowed) {
    if (!allowed.equals(ALL) && !allowed.contains(wanted)) {
      throw DeniedException.forbidden(
          "token %s is not for %s %s, only for %s"
              .formatted(name, kind, wanted, String.join(", ", allowed)));
    }
    return wanted;
  }

  private @Nullable String narrow(String kind, @Nullable String wanted, List<String> allowed) {
    if (wanted != null) {
      return require(kind, wanted, allowed);
    }
    if (allowed.size() > 1) {
      throw DeniedException.forbidden(
          "token %s must name one %s of %s".formatted(name, kind, String.join(", ", allowed)));
    }
    return allowed.equals(ALL) ? null : allowed.get(0);
  }
}
