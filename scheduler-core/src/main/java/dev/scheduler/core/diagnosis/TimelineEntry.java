package dev.scheduler.core.diagnosis;

import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Something that happened to the service.
 *
 * @param serial tells apart an instance's entries of one millisecond
 */
public record TimelineEntry(
    long atMs, String instance, long serial, String kind, String subject, String detail) {
  /** Texts name a tenant in this way, so entries need no field for it. */
  private static final Pattern TENANT = Pattern.compile("\\btenant ([\\w.:@-]+)");

  /** These say what was done to a tenant, and nothing of its work. */
  private static final Set<String> KEPT_AT_ERASURE =
      Set.of("settings-changed", "erasure-begun", "erasure-done");

  /** Whether it names a tenant that passes a test. */
  public boolean concerns(Predicate<String> tenant) {
    // A name may end with a full stop or a colon, and so may the sentence that it is in.
    return TENANT
        .matcher(subject + "\n" + detail)
        .results()
        .map(found -> found.group(1))
        .anyMatch(name -> tenant.test(name) || tenant.test(name.replaceFirst("[.:]$", "")));
  }

  /** Whether it must go when such a tenant is erased. */
  public boolean tellsOf(Predicate<String> tenant) {
    return !KEPT_AT_ERASURE.contains(kind) && concerns(tenant);
  }

  /** Its place in the timeline, which has the newest first. */
  public Bytes key() {
    return new ByteWriter().sortable(~atMs).sortable(~serial).text(instance).toBytes();
  }
}
