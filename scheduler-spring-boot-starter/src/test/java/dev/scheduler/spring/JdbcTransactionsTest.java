package dev.scheduler.spring;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.data.jpa.JpaRepositoriesAutoConfiguration;
import org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration;

class JdbcTransactionsTest extends TransactionsContract {
  @Override
  String manager() {
    return "spring.autoconfigure.exclude="
        + HibernateJpaAutoConfiguration.class.getName()
        + ","
        + JpaRepositoriesAutoConfiguration.class.getName();
  }

  /** With no automatic commit, nothing is committed by the way. */
  @Override
  boolean autoCommit() {
    return false;
  }

  @Test
  void aRollbackToASavepointDropsTheTasksAfterIt() {
    transaction.executeWithoutResult(
        status -> {
          client.submit(task("before"));
          Object savepoint = status.createSavepoint();
          client.submit(task("after"));
          status.rollbackToSavepoint(savepoint);
        });
    assertThat(client.get("before")).isPresent();
    assertThat(client.get("after")).isEmpty();
  }
}
