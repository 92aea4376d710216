package dev.scheduler.kafka;

import dev.scheduler.core.port.SetupException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.apache.kafka.common.utils.internals.ByteBufferOutputStream;

/**
 * Checks that records can be read however a producer has compressed them.
 *
 * <p>Some codecs unpack a native library into a temporary folder at their first use. Where that
 * fails, an instance would start well and then stall at the first such record, perhaps weeks later.
 */
final class Codecs {
  /** A codec, and the system property that gives it a folder other than Java's temporary one. */
  private record Codec(String name, String folderProperty) {}

  private static final String TEMPORARY_FOLDER = "java.io.tmpdir";

  /** The version of Kafka's record batches, which decides how a codec frames its output. */
  private static final byte BATCH_VERSION = 2;

  private static final List<Codec> NATIVE =
      List.of(
          new Codec("snappy", "org.xerial.snappy.tempdir"),
          new Codec("zstd", "ZstdTempFolder"),
          new Codec("lz4", TEMPORARY_FOLDER));

  private Codecs() {}

  /** Throws a {@link SetupException} that names the folder if a codec does not work. */
  static void check() {
    for (Codec codec : NATIVE) {
      try {
        compressAndRead(Compression.of(codec.name()).build());
      } catch (IOException | RuntimeException | Error e) {
        // Snappy reports a library that it cannot load as a direct subclass of Error.
        throw unusable(codec, e);
      }
    }
  }

  private static void compressAndRead(Compression compression) throws IOException {
    ByteBufferOutputStream compressed = new ByteBufferOutputStream(64);
    try (OutputStream out = compression.wrapForOutput(compressed, BATCH_VERSION)) {
      out.write(new byte[64]);
    }
    ByteBuffer bytes = compressed.buffer().flip();
    try (InputStream in =
        compression.wrapForInput(bytes, BATCH_VERSION, BufferSupplier.NO_CACHING)) {
      in.transferTo(OutputStream.nullOutputStream());
    }
  }

  private static SetupException unusable(Codec codec, Throwable failure) {
    String property =
        System.getProperty(codec.folderProperty()) == null
            ? TEMPORARY_FOLDER
            : codec.folderProperty();
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    return new SetupException(
        ("Kafka's %s codec cannot load its native library from the folder %s, so records"
                + " compressed with it could not be read. The folder must be writable and not"
                + " mounted noexec; name another with -D%s=FOLDER in JAVA_OPTS. The cause: %s")
            .formatted(codec.name(), System.getProperty(property), property, root),
        failure);
  }
}
