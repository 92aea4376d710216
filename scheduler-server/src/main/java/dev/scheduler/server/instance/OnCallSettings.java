package dev.scheduler.server.instance;

import com.typesafe.config.Config;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.server.oncall.Pace;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings of the diagnosis, the log and the export of spans.
 *
 * @param collector null to export nothing
 */
public record OnCallSettings(
    Pace pace, boolean jsonLog, @Nullable URI collector, Map<String, String> headers) {
  static OnCallSettings read(Config config, long patienceMs) {
    String format = config.getString("log-format").strip();
    if (!format.matches("(?i)text|json")) {
      throw new StartException("log-format must be text or json, not " + Names.quote(format));
    }
    if (patienceMs < 500) {
      throw new StartException("diagnosis-patience must be at least 500ms");
    }
    Map<String, String> headers = new HashMap<>();
    config
        .getObject("otlp-headers")
        .unwrapped()
        .forEach((name, value) -> headers.put(name, String.valueOf(value)));
    return new OnCallSettings(
        new Pace(patienceMs),
        format.equalsIgnoreCase("json"),
        config.hasPath("otlp-endpoint")
            ? collector(config.getString("otlp-endpoint").strip())
            : null,
        headers);
  }

  private static URI collector(String url) {
    String refusal = "otlp-endpoint must be a URL such as http://collector:4318";
    try {
      URI uri = new URI(url);
      if (!url.matches("https?://[^/].*")) {
        throw new StartException(refusal);
      }
      return uri;
    } catch (URISyntaxException e) {
      throw new StartException(refusal, e);
    }
  }
}
