package dev.scheduler.core.grid;

import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;

/**
 * A way to give a pool's workers to its tenants. {@link java.util.ServiceLoader} finds each. The
 * {@link Grid} enforces pauses, caps, rates and priorities, whatever a policy asks for.
 */
public interface AllocationPolicy {
  /** What a pool's {@code allocation} is set to for this policy. */
  String name();

  /** Begins to serve one pool. The allocator is told of each worker that the pool has already. */
  Allocator open(Grid grid);

  /** All that a class loader offers, by name. */
  static Map<String, AllocationPolicy> load(ClassLoader loader) {
    Map<String, AllocationPolicy> policies = new TreeMap<>();
    ServiceLoader.load(AllocationPolicy.class, loader)
        .forEach(policy -> policies.put(policy.name(), policy));
    return policies;
  }

  /** One pool's use of a policy. It is called on the pool's thread, and must not block. */
  interface Allocator {
    /** A worker has come, has gone, or has more or fewer free slots. It must grant nothing here. */
    void changed(Seat seat);

    /** Calls {@link Grid#grant} for all that can start now. */
    void allocate();

    /** What a tenant has, in the unit of its weight and reservation. */
    default int held(Tenant tenant) {
      return tenant.busy();
    }

    /** How many slots a tenant has the use of. */
    default int slots(Tenant tenant) {
      return tenant.busy();
    }

    /** Whether it must know every running attempt before it grants anything. */
    default boolean exclusive() {
      return false;
    }

    /** Called about once a second. */
    default void tick() {}
  }
}
