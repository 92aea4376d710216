package dev.scheduler.core.grid;

/**
 * Tenants that have work divide the busy slots by weight, and any worker runs any tenant's tasks.
 */
public final class Shared implements AllocationPolicy.Allocator {
  public static final class Policy implements AllocationPolicy {
    @Override
    public String name() {
      return "shared";
    }

    @Override
    public Allocator open(Grid grid) {
      return new Shared(grid);
    }
  }

  private final Grid grid;
  private final Ranking all;
  private final Ranking owed;
  private final SeatQueue waiting = new SeatQueue();

  private Shared(Grid grid) {
    this.grid = grid;
    all = grid.rank(tenant -> true);
    owed = grid.rank(tenant -> tenant.unmet() > 0);
  }

  @Override
  public void changed(Seat seat) {
    waiting.put(seat, seat.free() > 0);
  }

  @Override
  public void allocate() {
    waiting.serve(this::fill);
  }

  /**
   * Fills a worker's free slots, and returns whether it granted any. Each grant is as large as
   * fairness allows, since a large grant makes one large commit.
   */
  private boolean fill(Seat seat) {
    int free = seat.free();
    while (seat.free() > 0) {
      long spare = grid.unmet() == 0 ? free : Math.max(0, grid.unusedSlots() - grid.unmet());
      Ranking ranking = spare > 0 ? all : owed;
      Tenant tenant = ranking.next(seat);
      if (tenant == null) {
        break;
      }
      if (spare == 0 || !grid.grantInTurn(seat, tenant)) {
        long share = Math.max(1, (long) free * tenant.weight() / ranking.weight());
        grid.grant(seat, tenant, (int) Math.min(share, spare + tenant.unmet()));
      }
    }
    return seat.free() < free;
  }
}
