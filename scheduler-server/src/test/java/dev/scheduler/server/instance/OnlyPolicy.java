package dev.scheduler.server.instance;

import dev.scheduler.core.grid.AllocationPolicy;
import dev.scheduler.core.grid.Grid;
import dev.scheduler.core.grid.Ranking;
import dev.scheduler.core.grid.Seat;
import dev.scheduler.core.grid.SeatQueue;
import dev.scheduler.core.grid.Tenant;

/** A policy from outside the core: it serves the tenant called {@code only}, and no other. */
public final class OnlyPolicy implements AllocationPolicy {
  @Override
  public String name() {
    return "only";
  }

  @Override
  public Allocator open(Grid grid) {
    Ranking chosen = grid.rank(tenant -> tenant.name().equals("only"));
    SeatQueue waiting = new SeatQueue();
    return new Allocator() {
      @Override
      public void changed(Seat seat) {
        waiting.put(seat, seat.free() > 0);
      }

      @Override
      public void allocate() {
        waiting.serve(
            seat -> {
              Tenant tenant = chosen.next(seat);
              return tenant != null && grid.grant(seat, tenant, seat.free()) > 0;
            });
      }
    };
  }
}
