package dev.scheduler.server.oncall;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import dev.scheduler.server.rig.Http;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.slf4j.event.KeyValuePair;

class JsonLogTest {
  private final LoggerContext context = new LoggerContext();

  @Test
  void aLineIsOneObjectWithItsKeysAndValuesAsFields() {
    LoggingEvent event = event(null);
    event.addKeyValuePair(new KeyValuePair("task", "a\nb"));
    event.addKeyValuePair(new KeyValuePair("partition", 3));
    event.addKeyValuePair(new KeyValuePair("actor", "Partition-3"));

    assertThat(line(event))
        .isEqualTo(
            Http.json(
                "{'at':'1970-01-01T00:00:01.000Z','level':'WARN','logger':'a.B','message':'saw é',"
                    + "'task':'a\\nb','partition':3,'actor':'Partition-3'}\n"));
  }

  @Test
  void anErrorInAnActorHasItsNameAndTheCauses() {
    assertThat(line(event(new IllegalStateException("outer", new Error("inner")))))
        .hasLineCount(1)
        .contains(
            Http.json("'actor':'Pool-pdf','exception':'java.lang.IllegalStateException: outer\\n"),
            "Caused by: java.lang.Error: inner");
  }

  private LoggingEvent event(Throwable error) {
    LoggingEvent event =
        new LoggingEvent(
            "", context.getLogger("a.B"), Level.WARN, "saw {}", error, new Object[] {"é"});
    event.setTimeStamp(1_000);
    event.setMDCPropertyMap(Map.of("akkaSource", "akka://scheduler/user/Pool-pdf~12"));
    return event;
  }

  private String line(LoggingEvent event) {
    return new String(JsonLog.encoder(context).encode(event), UTF_8);
  }
}
