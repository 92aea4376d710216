package dev.scheduler.core.pool;

import dev.scheduler.core.grid.Usage;
import dev.scheduler.core.settings.Edit;
import dev.scheduler.core.settings.SettingsChange;
import java.util.List;
import java.util.Map;

/**
 * A pool's settings and live counts.
 *
 * @param values all that is in force, defaults included
 */
public record PoolView(
    List<Edit> values, List<SettingsChange> changes, Usage total, Map<String, Usage> tenants) {}
