package dev.scheduler.core.grid;

import org.jspecify.annotations.Nullable;

/** One worker, as a policy sees it. */
public final class Seat {
  /** Stands for a tenant where there are several. No tenant has this name. */
  static final String SEVERAL = "";

  Vacancy vacancy = Vacancy.NONE;

  /** The vacancy of its last poll, which is kept while it has no poll open. */
  Vacancy lastVacancy = Vacancy.NONE;

  int capacity;
  int slots;
  int taken;

  /** Its slots less those of attempts that are not live, as of its last poll. */
  int usable = Integer.MAX_VALUE;

  boolean lingering;
  boolean retired;
  boolean binding;
  boolean bound;
  @Nullable String occupant;
  @Nullable String served;

  private final String worker;

  Seat(String worker) {
    this.worker = worker;
  }

  public String worker() {
    return worker;
  }

  /** All its slots, or 0 once it drains, has left or has fallen silent. */
  public int slots() {
    return retired ? 0 : slots;
  }

  /** How many tasks it can be granted now. */
  public int free() {
    return retired || binding ? 0 : Math.max(0, capacity - taken);
  }

  /** Whether it runs nothing, and has been granted nothing. */
  public boolean empty() {
    return taken == 0 && !lingering;
  }

  /** Whether all that it runs is this tenant's. */
  public boolean holdsOnly(Tenant tenant) {
    return empty() || tenant.name().equals(occupant);
  }

  int unused() {
    return Math.max(0, Math.min(slots(), usable) - taken);
  }

  void note(String tenant) {
    occupant = empty() || tenant.equals(occupant) ? tenant : SEVERAL;
    noteServed(tenant);
  }

  void noteServed(String tenant) {
    served = served == null || served.equals(tenant) ? tenant : SEVERAL;
  }
}
