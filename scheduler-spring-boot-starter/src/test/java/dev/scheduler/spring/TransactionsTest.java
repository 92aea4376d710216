package dev.scheduler.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.scheduler.client.SchedulerClient;
import dev.scheduler.client.Task;
import dev.scheduler.client.TestPostgres;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The injected client in Spring's transactions, on a real PostgreSQL. */
class TransactionsTest {
  private static ConfigurableApplicationContext app;
  private static SchedulerClient client;
  private static TransactionTemplate transaction;

  @UseTestScheduler
  @EnableAutoConfiguration
  static class Shop {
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

  @BeforeAll
  static void start() {
    // With no automatic commit, nothing is committed by the way.
    app =
        Applications.start(
            "http://unused.invalid",
            List.of(Shop.class),
            "scheduler.outbox.enabled=true",
            "scheduler.outbox.interval=1h",
            "spring.datasource.hikari.auto-commit=false",
            "spring.datasource.url=" + TestPostgres.url());
    client = app.getBean(SchedulerClient.class);
    transaction = app.getBean(TransactionTemplate.class);
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  private static Task task(String id) {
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
    transaction.executeWithoutResult(
        status -> {
          Object savepoint = status.createSavepoint();
          client.submit(task("after-savepoint"));
          status.rollbackToSavepoint(savepoint);
        });
    client.submit(task("alone"));

    assertThat(
            Stream.of("rolled-back", "inner", "after-savepoint", "alone")
                .filter(id -> client.get(id).isPresent()))
        .containsExactly("inner", "alone");
  }

  @Test
  void tasksThatAreSubmittedAfterTheCommitAreNotLost() {
    transaction.executeWithoutResult(
        status -> {
          app.publishEvent("from-a-listener");
          TransactionSynchronizationManager.registerSynchronization(
              new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                  client.submit(task("from-a-callback"));
                }
              });
        });
    assertThat(client.get("from-a-listener")).isPresent();
    assertThat(client.get("from-a-callback")).isPresent();
  }

  @Test
  void aTransactionOfAnotherDatabaseIsRefused() {
    TransactionTemplate other =
        new TransactionTemplate(
            new DataSourceTransactionManager(new DriverManagerDataSource(TestPostgres.url())));
    assertThatThrownBy(() -> other.executeWithoutResult(status -> client.submit(task("other"))))
        .hasMessageContaining("does not cover the outbox's DataSource");
  }

  @Test
  void aHandlersOwnTransactionApplies() {
    assertThat(client.submit(TaskTypes.taskType(Shop::inTransaction), null).result(Duration.ZERO))
        .isTrue();
  }
}
