package dev.scheduler.core.actor.routing;

import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.wire.Message;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * How far the cluster is with raising its format version, as one instance sees it (rule 23).
 *
 * @param version the one that this instance writes
 * @param newest the newest that this instance reads
 * @param heldBackBy the members that keep the version below the newest
 */
public record FormatView(int version, int newest, List<Holdout> heldBackBy) {
  /** Why a member holds the version back. */
  public enum Reason {
    OLDER_RELEASE,
    HOLD_FORMAT,
    UNREACHABLE;

    public String label() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  public record Holdout(String name, Reason reason) {}

  /**
   * Judges the members. What a silent one last said does not count, since an older release may have
   * started in its place.
   *
   * @param heard what the members that speak have said, this instance included
   * @param unheard the names of all other members
   */
  public static FormatView of(int version, List<Message.Presence> heard, List<String> unheard) {
    int newest = FormatGate.NEWEST;
    List<Holdout> holdouts = new ArrayList<>();
    if (version < newest) {
      for (Message.Presence member : heard) {
        if (member.readsFormat() < newest) {
          holdouts.add(new Holdout(member.name(), Reason.OLDER_RELEASE));
        } else if (member.formatLimit() < newest) {
          holdouts.add(new Holdout(member.name(), Reason.HOLD_FORMAT));
        }
      }
      unheard.forEach(name -> holdouts.add(new Holdout(name, Reason.UNREACHABLE)));
    }
    holdouts.sort(Comparator.comparing(Holdout::name));
    return new FormatView(version, newest, List.copyOf(holdouts));
  }

  public boolean mayRise() {
    return version < newest && heldBackBy.isEmpty();
  }

  /**
   * Refuses a call that needs a version which is not written yet. A route answers that with 503.
   *
   * @param feature what needs it, as the subject of a sentence
   */
  public void require(int wanted, String feature) {
    if (version < wanted) {
      String state =
          heldBackBy.isEmpty()
              ? "is under way"
              : heldBackBy.stream()
                  .map(holdout -> holdout.name() + " (" + holdout.reason().label() + ")")
                  .collect(Collectors.joining(", ", "is held back by ", ""));
      throw new UnavailableException(
          "%s needs the upgrade to format version %d, which %s".formatted(feature, wanted, state));
    }
  }
}
