package dev.scheduler.spring;

import dev.scheduler.client.Outbox;
import dev.scheduler.client.TestScheduler;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.boot.LazyInitializationExcludeFilter;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The outbox, if it is asked for. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnProperty("scheduler.outbox.enabled")
class OutboxConfiguration {
  @Bean
  @ConditionalOnMissingBean
  @DependsOnDatabaseInitialization
  Outbox schedulerOutbox(DataSource database, Connector connector) throws SQLException {
    SchedulerProperties.OutboxSettings settings = connector.properties().outbox();
    TestScheduler standIn = connector.standIn();
    // A test must not take the real tasks of a database that it shares.
    Outbox outbox =
        Outbox.builder(database, connector.impatientClient())
            .table(settings.table() + (standIn == null ? "" : "_test"))
            .createTable(settings.createTable() || standIn != null)
            .interval(settings.interval())
            .start();
    if (standIn != null) {
      standIn.catchUpWith(new TransactionalSubmits(database, outbox));
    }
    return outbox;
  }

  @Bean
  TransactionalSubmits schedulerTransactionalSubmits(DataSource database, Outbox outbox) {
    return new TransactionalSubmits(database, outbox);
  }

  /**
   * A relay that begins only with the first submit would leave the tasks of a process that died.
   */
  @Bean
  static LazyInitializationExcludeFilter schedulerEagerOutbox() {
    return LazyInitializationExcludeFilter.forBeanTypes(Outbox.class);
  }
}
