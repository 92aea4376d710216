package dev.scheduler.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.scheduler.client.SchedulerClient;
import dev.scheduler.client.Task;
import dev.scheduler.client.TestPostgres;
import dev.scheduler.client.TestScheduler;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The injected client in Spring's transactions, on a real PostgreSQL. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class TransactionsContract {
  private ConfigurableApplicationContext app;
  SchedulerClient client;
  TransactionTemplate transaction;

  @EnableAutoConfiguration
  static class Shop {
    @Autowired TransactionTemplate joining;

    /** As a listener that calls a {@code @Transactional} service. */
    @TransactionalEventListener
    public void committedAndJoined(Task task) {
      joining.executeWithoutResult(status -> shopsClient.submit(task));
    }

    @Autowired SchedulerClient shopsClient;

    @TransactionalEventListener
    public void committed(String id) {
      shopsClient.submit(task(id));
    }

    @TaskHandler("transactional")
    @Transactional
    public boolean inTransaction() {
      return TransactionSynchronizationManager.isActualTransactionActive();
    }
  }

  /** The property that leaves Boot this kind of transaction manager. */
  abstract String manager();

  abstract boolean autoCommit();

  @BeforeAll
  void start() {

    app =
        Applications.start(
            "http://unused.invalid",
            List.of(Shop.class, StandIn.class),
            "scheduler.outbox.enabled=true",
            "scheduler.outbox.interval=1h",
            manager(),
            "spring.datasource.hikari.auto-commit=" + autoCommit(),
            "spring.datasource.hikari.maximum-pool-size=2",
            "spring.datasource.url=" + TestPostgres.url());
    client = app.getBean(SchedulerClient.class);
    transaction = app.getBean(TransactionTemplate.class);
  }

  @AfterAll
  void stop() {
    app.close();
  }

  static Task task(String id) {
    return Task.builder("t").id(id).build();
  }

  @Test
  void aTaskExistsOnceItsTransactionHasCommittedAndNotBefore() {
    transaction.executeWithoutResult(
        status -> {
          client.submit(task("committed"));
          assertThat(client.get("committed")).isEmpty();
        });
    assertThat(client.get("committed")).isPresent();
  }

  @Test
  void aRollbackDropsItsTasksButNotThoseOfAnInnerTransaction() {
    TransactionTemplate inner = new TransactionTemplate(transaction.getTransactionManager());
    inner.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
    transaction.executeWithoutResult(
        status -> {
          client.submit(task("rolled-back"));
          inner.executeWithoutResult(other -> client.submit(task("inner")));
          status.setRollbackOnly();
        });

    client.submit(task("alone"));

    assertThat(Stream.of("rolled-back", "inner", "alone").filter(id -> client.get(id).isPresent()))
        .containsExactly("inner", "alone");
  }

  @Test
  void tasksThatAreSubmittedAfterTheCommitArriveOnceAndInOrderWithNoSecondConnection()
      throws SQLException {
    // It takes the pool's only other connection.
    Connection taken = app.getBean(DataSource.class).getConnection();
    transaction.executeWithoutResult(
        status -> {
          app.publishEvent("from-a-listener");
          app.publishEvent(task("from-a-service"));
          TransactionSynchronizationManager.registerSynchronization(
              new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                  client.submit(task("from-a-callback"));
                }
              });
        });
    taken.close();
    assertThat(client.get("from-a-service")).isPresent();
    assertThat(app.getBean(TestScheduler.class).submitted().stream().map(Task::id))
        .filteredOn(id -> id.startsWith("from-"))
        .containsExactly("from-a-callback", "from-a-listener", "from-a-service");
  }

  @Test
  void aTransactionOfAnotherDatabaseIsRefused() {
    TransactionTemplate other =
        new TransactionTemplate(
            new DataSourceTransactionManager(new DriverManagerDataSource(TestPostgres.url())));
    assertThatThrownBy(() -> other.executeWithoutResult(status -> client.submit(task("other"))))
        .hasMessageContaining("does not cover the outbox's DataSource");
  }

  static class OwnClient {
    @Bean
    SchedulerClient own() {
      return SchedulerClient.builder("http://unused.invalid").build();
    }
  }

  @Test
  void aClientThatWouldBypassTheOutboxFailsTheStart() {
    assertThatThrownBy(
            () ->
                Applications.start(
                    "http://unused.invalid",
                    List.of(Shop.class, OwnClient.class),
                    "scheduler.outbox.enabled=true",
                    "scheduler.outbox.table=bypassed",
                    manager(),
                    "spring.datasource.url=" + TestPostgres.url()))
        .hasMessageContaining("would bypass");
  }

  @Test
  void aTestSchedulerSeesEachCommittedTaskAtOnce() {
    transaction.executeWithoutResult(status -> client.submit(task("seen")));
    assertThat(app.getBean(TestScheduler.class).submitted()).contains(task("seen"));
  }

  @Test
  void aHandlersOwnTransactionApplies() {
    assertThat(client.submit(TaskTypes.taskType(Shop::inTransaction), null).result(Duration.ZERO))
        .isTrue();
  }
}
