package dev.scheduler.spring;

import java.util.List;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;

/** Starts small applications for the tests. */
final class Applications {
  @Configuration(proxyBeanMethods = false)
  @ImportAutoConfiguration(SchedulerAutoConfiguration.class)
  static class Starter {}

  private Applications() {}

  /** No test may reach the default address, so the first property is the URL. */
  static ConfigurableApplicationContext start(
      String url, List<Class<?>> classes, String... properties) {
    return new SpringApplicationBuilder(classes.toArray(Class<?>[]::new))
        .sources(Starter.class)
        .registerShutdownHook(false)
        .properties("spring.main.banner-mode=off", "logging.level.root=error")
        .properties(properties)
        .run("--scheduler.url=" + url);
  }
}
