package dev.scheduler.core.settings;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import java.util.List;

/** Who changed what in one pool. */
public record SettingsChange(String pool, long atMs, String by, List<Edit> edits) {
  private static final int VERSION = 1;

  public static SettingsChange read(ByteReader in) {
    return new SettingsChange(in.version(VERSION).text(), in.number(), in.text(), Edit.readAll(in));
  }

  public ByteWriter write(ByteWriter out) {
    return Edit.writeAll(out.tag(VERSION).text(pool).number(atMs).text(by), edits);
  }
}
