package dev.scheduler.bench.chaos.plant;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import org.jspecify.annotations.Nullable;

/** Runs inside an instance, and loads the patched classes of its jar in place of the real ones. */
public final class Agent implements ClassFileTransformer {
  static final String FOLDER = "planted/";

  public static void premain(@Nullable String arguments, Instrumentation instrumentation) {
    instrumentation.addTransformer(new Agent());
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] original) {
    if (name == null || !name.startsWith("dev/scheduler/core/")) {
      return null;
    }
    try (InputStream patched = ClassLoader.getSystemResourceAsStream(FOLDER.concat(name))) {
      return patched == null ? null : patched.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
