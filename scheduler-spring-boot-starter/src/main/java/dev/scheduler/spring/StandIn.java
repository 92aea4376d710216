package dev.scheduler.spring;

import dev.scheduler.client.JsonCodec;
import dev.scheduler.client.TestScheduler;
import org.springframework.context.annotation.Bean;

/** What {@link UseTestScheduler} imports. It is no component, so that no scan finds it. */
class StandIn {
  @Bean
  TestScheduler testScheduler(JsonCodec codec) {
    return TestScheduler.create(codec);
  }
}
