package dev.scheduler.server.access;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Decides who may make a call. */
public interface Guard {
  /**
   * Gives the caller, or throws a {@link DeniedException}.
   *
   * @param headers gives the request's header of a name, or null
   */
  default Caller admit(Need need, Function<String, @Nullable String> headers) {
    return need == Need.NOTHING ? Caller.ANYONE : identify(headers).require(need);
  }

  Caller identify(Function<String, @Nullable String> headers);
}
