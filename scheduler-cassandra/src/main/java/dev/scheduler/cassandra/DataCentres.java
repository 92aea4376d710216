package dev.scheduler.cassandra;

import static java.util.stream.Collectors.toCollection;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import dev.scheduler.core.model.record.Names;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Warns of settings that do not fit Cassandra's data centres. None is refused, since each can be
 * harmless: a local quorum is enough while all instances use the same data centre.
 */
final class DataCentres {
  private static final Logger LOG = LoggerFactory.getLogger(DataCentres.class);

  private DataCentres() {}

  static void check(CqlSession session, CassandraSettings settings) {
    Set<String> known =
        session.getMetadata().getNodes().values().stream()
            .map(node -> String.valueOf(node.getDatacenter()))
            .collect(toCollection(TreeSet::new));
    if (!settings.datacenter().isEmpty() && !known.contains(settings.datacenter())) {
      LOG.warn(
          "The setting datacenter is {}, but Cassandra has only {}, so calls may go to distant nodes",
          Names.quote(settings.datacenter()),
          String.join(", ", known));
    }
    for (DefaultDriverOption option :
        List.of(
            DefaultDriverOption.REQUEST_CONSISTENCY,
            DefaultDriverOption.REQUEST_SERIAL_CONSISTENCY)) {
      String level = session.getContext().getConfig().getDefaultProfile().getString(option);
      if (known.size() > 1 && level.startsWith("LOCAL_")) {
        LOG.warn(
            "The setting cassandra-driver.{} is {}, so instances in different data centres can lose tasks; remove it",
            option.getPath(),
            level);
      }
    }
  }
}
