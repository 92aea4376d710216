package dev.scheduler.client.transport;

import java.io.IOException;
import java.net.UnknownHostException;
import java.util.Objects;
import javax.net.ssl.SSLHandshakeException;

/** A call got no reply. The message names the instance and the cause, in one line. */
public final class NoAnswerException extends IOException {
  private static final long serialVersionUID = 1;

  private final boolean connected;

  NoAnswerException(WebAddress url, boolean connected, Exception cause) {
    super(
        (connected ? "no answer from " : "cannot reach ") + url + ": " + describe(url, cause),
        cause);
    this.connected = connected;
  }

  /** Whether the request may have arrived, and so may have taken effect. */
  public boolean connected() {
    return connected;
  }

  private static String describe(WebAddress url, Exception cause) {
    if (cause instanceof SSLHandshakeException && url.host().contains("_")) {
      return cause.getMessage() + "; Java matches no certificate to a host with an underscore";
    }
    return cause instanceof UnknownHostException
        ? "unknown host"
        : Objects.requireNonNullElse(cause.getMessage(), cause.toString());
  }
}
