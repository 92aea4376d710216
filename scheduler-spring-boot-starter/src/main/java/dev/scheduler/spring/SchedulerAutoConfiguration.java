package dev.scheduler.spring;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.scheduler.client.JsonCodec;
import dev.scheduler.client.SchedulerClient;
import dev.scheduler.client.SubmitFilter;
import dev.scheduler.client.TestScheduler;
import io.micrometer.observation.ObservationRegistry;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Makes the client, the workers and what they need. A bean of your own replaces the client or the
 * codec.
 */
@AutoConfiguration
@EnableConfigurationProperties(SchedulerProperties.class)
@Import({OutboxConfiguration.class, Boot3Health.class, Boot4Health.class})
public class SchedulerAutoConfiguration {
  /** The application's own mapper, of Jackson 3 or else 2. */
  @Bean
  @ConditionalOnMissingBean
  JsonCodec schedulerCodec(ApplicationContext context) {
    Optional<JsonCodec> jackson3 =
        ClassUtils.isPresent("tools.jackson.databind.json.JsonMapper", context.getClassLoader())
            ? Jackson3Codec.find(context)
            : Optional.empty();
    return jackson3
        .or(
            () ->
                Optional.ofNullable(context.getBeanProvider(ObjectMapper.class).getIfUnique())
                    .map(JsonCodec::of))
        .orElseGet(JsonCodec::standard);
  }

  @Bean
  Connector schedulerConnector(
      SchedulerProperties properties,
      JsonCodec codec,
      ObjectProvider<SslBundles> bundles,
      ObjectProvider<TestScheduler> standIn) {
    String bundle = properties.sslBundle();
    return new Connector(
        properties,
        codec,
        bundle == null || bundle.isBlank()
            ? null
            : bundles.getObject().getBundle(bundle).createSslContext(),
        standIn.getIfAvailable());
  }

  /** Submits pass the observation, then the application's own filters, then the outbox. */
  @Bean
  @ConditionalOnMissingBean
  SchedulerClient schedulerClient(Connector connector, ObjectProvider<SubmitFilter> filters) {
    SchedulerClient.Builder client = connector.client();
    filters
        .orderedStream()
        .sorted(
            Comparator.comparing(
                filter ->
                    filter instanceof Observations
                        ? 0
                        : filter instanceof TransactionalSubmits ? 2 : 1))
        .forEach(client::filter);
    return client.build();
  }

  @Bean
  SmartInitializingSingleton schedulerClientCheck(
      ConfigurableListableBeanFactory beans, Connector connector) {
    return () -> {
      boolean ours =
          Stream.of(beans.getBeanNamesForType(SchedulerClient.class))
              .filter(beans::containsBeanDefinition)
              .anyMatch(
                  name ->
                      SchedulerAutoConfiguration.class
                          .getName()
                          .equals(beans.getBeanDefinition(name).getFactoryBeanName()));
      if (!ours && (connector.properties().outbox().enabled() || connector.standIn() != null)) {
        throw new IllegalStateException(
            "the application's own SchedulerClient bean would bypass the outbox or the test scheduler; remove it, and set the scheduler.* properties");
      }
    };
  }

  @Bean
  Observations schedulerObservations(ObjectProvider<ObservationRegistry> registry) {
    // It is looked up late, since its own handlers may need the client.
    return new Observations(
        SingletonSupplier.of(() -> registry.getIfUnique(() -> ObservationRegistry.NOOP))::obtain);
  }

  @Bean
  Declarations schedulerDeclarations(ConfigurableListableBeanFactory beans) {
    return new Declarations(beans);
  }

  @Bean
  ScheduleSaver schedulerScheduleSaver(
      ApplicationContext context, Connector connector, Declarations declarations) {
    return new ScheduleSaver(context, connector, declarations);
  }

  @Bean
  Workers schedulerWorkers(
      ApplicationContext context,
      Connector connector,
      Declarations declarations,
      Observations observations) {
    return new Workers(context, connector, declarations, observations);
  }
}
