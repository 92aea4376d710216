package dev.scheduler.server.oncall;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.Context;
import ch.qos.logback.core.OutputStreamAppender;
import ch.qos.logback.core.encoder.Encoder;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import net.logstash.logback.composite.AbstractFieldJsonProvider;
import net.logstash.logback.composite.AbstractJsonProvider;
import net.logstash.logback.composite.JsonProviders;
import net.logstash.logback.composite.loggingevent.KeyValuePairsJsonProvider;
import net.logstash.logback.composite.loggingevent.LogLevelJsonProvider;
import net.logstash.logback.composite.loggingevent.LoggerNameJsonProvider;
import net.logstash.logback.composite.loggingevent.LoggingEventFormattedTimestampJsonProvider;
import net.logstash.logback.composite.loggingevent.MessageJsonProvider;
import net.logstash.logback.composite.loggingevent.StackTraceJsonProvider;
import net.logstash.logback.encoder.LoggingEventCompositeJsonEncoder;
import org.slf4j.LoggerFactory;

/** Has each log line written as one JSON object, with the line's keys and values as fields. */
public final class JsonLog {
  private JsonLog() {}

  /** Makes JSON the form of this process's log. */
  public static void install() {
    if (LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME) instanceof Logger root
        && root.getAppender("stderr") instanceof OutputStreamAppender<ILoggingEvent> appender) {
      appender.setEncoder(encoder(root.getLoggerContext()));
    }
  }

  static Encoder<ILoggingEvent> encoder(Context context) {
    var time = new LoggingEventFormattedTimestampJsonProvider();
    time.setPattern("yyyy-MM-dd'T'HH:mm:ss.SSS'Z'");
    time.setTimeZone("UTC");
    var encoder = new LoggingEventCompositeJsonEncoder();
    JsonProviders<ILoggingEvent> fields = encoder.getProviders();
    fields.addProvider(named("at", time));
    fields.addProvider(named("level", new LogLevelJsonProvider()));
    fields.addProvider(named("logger", new LoggerNameJsonProvider()));
    fields.addProvider(named("message", new MessageJsonProvider()));
    fields.addProvider(new Actor());
    fields.addProvider(new KeyValuePairsJsonProvider());
    fields.addProvider(named("exception", new StackTraceJsonProvider()));
    encoder.setFindAndRegisterJacksonModules(false);
    encoder.setContext(context);
    encoder.start();
    return encoder;
  }

  private static <F extends AbstractFieldJsonProvider<?>> F named(String name, F field) {
    field.setFieldName(name);
    return field;
  }

  /** Takes the actor's name from the path that Akka gives, unless the line names one itself. */
  private static final class Actor extends AbstractJsonProvider<ILoggingEvent> {
    @Override
    public void writeTo(JsonGenerator json, ILoggingEvent event) throws IOException {
      String path = event.getMDCPropertyMap().get("akkaSource");
      var pairs = event.getKeyValuePairs();
      if (path != null
          && (pairs == null || pairs.stream().noneMatch(pair -> pair.key.equals("actor")))) {
        json.writeStringField("actor", path.replaceFirst(".*/", "").replaceFirst("~\\d+$", ""));
      }
    }
  }
}
