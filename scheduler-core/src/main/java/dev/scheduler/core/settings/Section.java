package dev.scheduler.core.settings;

import dev.scheduler.core.model.record.Names;
import java.util.List;
import java.util.Locale;

/** What a setting is about. */
public enum Section {
  POOL,
  TENANTS,
  TYPES,
  /** A tenant's own settings, which hold in all pools. */
  TENANT;

  /** The name under which each tenant's or each type's defaults stand. */
  public static final String EACH = "*";

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public List<Field> fields() {
    return switch (this) {
      case POOL -> List.of(Field.PAUSED, Field.LEASE, Field.ALLOCATION, Field.RECYCLE, Field.OWNER);
      case TENANT ->
          List.of(
              Field.BLOCKED,
              Field.PAUSED,
              Field.MAX_OPEN,
              Field.SUBMIT_RATE,
              Field.POOLS,
              Field.OWNER);
      case TENANTS ->
          List.of(Field.WEIGHT, Field.RESERVED, Field.MAX_RUNNING, Field.RATE, Field.PAUSED);
      case TYPES -> List.of(Field.MAX_RUNNING, Field.RATE, Field.PAUSED);
    };
  }

  public void checkName(String name) {
    if ((this == TENANTS || this == TENANT) && !name.equals(EACH)) {
      Names.checkName("tenant", name);
    } else if (this == TYPES) {
      Names.checkText("type", name);
    }
  }
}
