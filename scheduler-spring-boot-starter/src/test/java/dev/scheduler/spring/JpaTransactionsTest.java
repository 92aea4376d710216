package dev.scheduler.spring;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.orm.jpa.JpaTransactionManager;

class JpaTransactionsTest extends TransactionsContract {
  @Override
  String manager() {
    return "spring.data.jpa.repositories.enabled=false";
  }

  /** Hibernate then turns automatic commits on again before the callbacks run. */
  @Override
  boolean autoCommit() {
    return true;
  }

  @Test
  void theTransactionsAreJpas() {
    assertThat(transaction.getTransactionManager()).isInstanceOf(JpaTransactionManager.class);
  }
}
