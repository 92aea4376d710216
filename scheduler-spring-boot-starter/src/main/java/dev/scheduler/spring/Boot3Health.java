package dev.scheduler.spring;

import dev.scheduler.client.Outbox;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The health indicator, where Boot 3 has that interface. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(HealthIndicator.class)
@ConditionalOnProperty(name = "management.health.scheduler.enabled", matchIfMissing = true)
class Boot3Health {
  @Bean
  @ConditionalOnMissingBean(name = "schedulerHealthIndicator")
  HealthIndicator schedulerHealthIndicator(
      Workers workers, ScheduleSaver schedules, ObjectProvider<Outbox> outbox) {
    return () -> {
      HealthReport report = HealthReport.of(workers, schedules, outbox.getIfUnique());
      return Health.status(report.status()).withDetails(report.details()).build();
    };
  }
}
