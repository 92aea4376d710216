package dev.scheduler.spring;

import static dev.scheduler.spring.TaskTypes.taskType;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.scheduler.client.Attempt;
import dev.scheduler.client.SchedulerClient;
import dev.scheduler.client.Task;
import dev.scheduler.client.TestScheduler;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.observation.transport.SenderContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

class HandlersTest {
  private static final String UNUSED_URL = "http://unused.invalid";

  record Signup(String firstName) {}

  @UseTestScheduler
  static class Mail {
    final List<String> sent = new ArrayList<>();

    @TaskHandler(value = "welcome", pool = "mail", maxAttempts = 3, timeout = "5s")
    String welcome(Signup signup) {
      return "Hello, " + signup.firstName();
    }

    @TaskHandler("campaign")
    List<String> campaign(Attempt attempt, List<Signup> signups) {
      return attempt.map("all", taskType(Mail::welcome), signups).results().toList();
    }

    @TaskHandler("log")
    void log(String line) {
      sent.add(line);
    }

    @TaskHandler("digest")
    @Recurring(cron = "${digest.cron}", zone = "Europe/Berlin")
    void digest() {
      sent.add("digest");
    }

    @Bean
    static ObjectMapper mapper() {
      return new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
    }
  }

  static class Observed {
    final List<String> seen = new ArrayList<>();

    @Bean
    ObservationRegistry registry() {
      ObservationRegistry registry = ObservationRegistry.create();
      registry
          .observationConfig()
          .observationHandler(
              new ObservationHandler<>() {
                @Override
                public boolean supportsContext(Observation.Context context) {
                  return true;
                }

                @Override
                public void onStart(Observation.Context context) {
                  if (context instanceof SenderContext<?> sender) {
                    sender.getSetter().set(null, "traceparent", "00-from-the-submit");
                  }
                }

                @Override
                @SuppressWarnings("unchecked")
                public void onStop(Observation.Context context) {
                  if (context instanceof ReceiverContext<?> any) {
                    ReceiverContext<Attempt> receiver = (ReceiverContext<Attempt>) any;
                    seen.add(
                        context.getContextualName()
                            + " "
                            + context.getLowCardinalityKeyValue("outcome").getValue()
                            + " "
                            + receiver.getGetter().get(receiver.getCarrier(), "traceparent"));
                  }
                }
              });
      return registry;
    }
  }

  private static ConfigurableApplicationContext start(Class<?>... classes) {
    return Applications.start(
        UNUSED_URL,
        Stream.concat(Stream.of(Mail.class), Stream.of(classes)).toList(),
        "digest.cron=0 7 * * *");
  }

  @Test
  void theMethodThatHandlesATypeAlsoSubmitsItThroughTheApplicationsMapper() {
    try (var app = start()) {
      SchedulerClient client = app.getBean(SchedulerClient.class);
      String greeting =
          client.submit(taskType(Mail::welcome), new Signup("Ada")).result(Duration.ZERO);
      client.submit(taskType(Mail::log), "line").result(Duration.ZERO);

      Task task = app.getBean(TestScheduler.class).submitted().get(0);
      assertThat(greeting).isEqualTo("Hello, Ada");
      assertThat(task.toJson())
          .contains("\"first_name\"", "\"pool\":\"mail\"", "\"maxAttempts\":3", "\"5000ms\"");
      assertThat(app.getBean(Mail.class).sent).containsExactly("line");
    }
  }

  @Test
  void aFlowIsObservedInTheTraceOfItsSubmitAndAWaitIsNoError() {
    try (var app = start(Observed.class)) {
      assertThat(
              app.getBean(SchedulerClient.class)
                  .submit(taskType(Mail::campaign), List.of(new Signup("Ada")))
                  .result(Duration.ZERO))
          .containsExactly("Hello, Ada");
      assertThat(app.getBean(Observed.class).seen)
          .containsExactly(
              "campaign suspended 00-from-the-submit",
              "welcome succeeded 00-from-the-submit",
              "campaign succeeded 00-from-the-submit");
    }
  }

  @Test
  void aRecurringHandlerHasItsScheduleSaved() {
    try (var app = start()) {
      SchedulerClient client = app.getBean(SchedulerClient.class);
      assertThat(client.schedules().get("digest").orElseThrow().toJson())
          .contains("0 7 * * *", "Europe/Berlin");
      client.await(client.schedules().run("digest"), Duration.ZERO);
      client.submit(taskType(Mail::digest), null).result(Duration.ZERO);
      assertThat(app.getBean(Mail.class).sent).containsExactly("digest", "digest");
    }
  }

  static class Twice {
    @TaskHandler("log")
    void again() {}
  }

  static class TwoPayloads {
    @TaskHandler("two")
    void two(String one, String other) {}
  }

  static class NoUnit {
    @TaskHandler(value = "slow", timeout = "30")
    void slow() {}
  }

  static class Later {
    @TaskHandler("later")
    CompletableFuture<String> later() {
      return new CompletableFuture<>();
    }
  }

  static class OnlyRecurring {
    @Recurring(every = "1m")
    void tick() {}
  }

  @Test
  void aWrongDeclarationFailsTheStartAndNamesItsMethod() {
    Map.of(
            Twice.class,
            "Twice.again",
            TwoPayloads.class,
            "TwoPayloads.two may take",
            NoUnit.class,
            "NoUnit.slow: the duration 30 needs a unit",
            Later.class,
            "Later.later would succeed",
            OnlyRecurring.class,
            "tick has no @TaskHandler")
        .forEach(
            (wrong, message) ->
                assertThatThrownBy(() -> start(wrong)).hasMessageContaining(message));
  }

  @Test
  void everyPropertyHasMetadata() throws IOException {
    JsonNode properties =
        new ObjectMapper()
            .readTree(
                Path.of("target/classes/META-INF/spring-configuration-metadata.json").toFile())
            .path("properties");
    String page = Files.readString(Path.of("../docs/spring.md"));
    assertThat(properties)
        .isNotEmpty()
        .allSatisfy(
            property -> {
              assertThat(property.path("description").asText()).isNotBlank();
              assertThat(page).contains("`" + property.path("name").asText() + "`");
            });
  }
}
