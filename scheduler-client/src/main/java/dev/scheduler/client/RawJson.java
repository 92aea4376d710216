package dev.scheduler.client;

/**
 * JSON text to send as it is. A handler returns one where a plain string would be quoted.
 *
 * @param text exactly one JSON value
 */
public record RawJson(String text) {

  /**
   * Checks the text, since one broken value would spoil the whole request that carries it.
   *
   * @throws IllegalArgumentException if it is not exactly one JSON value
   */
  public RawJson {
    // A record is itself the first level.
    text = Json.oneValue(text, Json.RECORD_DEPTH - 1);
  }
}
