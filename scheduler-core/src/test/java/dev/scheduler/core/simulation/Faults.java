package dev.scheduler.core.simulation;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Decides what goes wrong. Each seed leaves some kinds out, so that the others reach deeper. */
final class Faults {
  /** A kind of fault, and how likely it is at each opportunity. */
  enum Kind {
    CRASH(0.001),
    USURPER(0.001),
    FREEZE(0.0003),
    CLOCK_BEHIND(0.3),
    CLOCK_STEP(0.0005),
    CLOCK_AHEAD(0.15),
    CLOCK_JUMP(0.0002),
    LOG_CUT(0.04),
    RETENTION(0.03),
    STORE_ERROR(0.03),
    STORE_SLOW(0.02),
    PUBLISH_ERROR(0.2),
    MESSAGE_LOST(0.02),
    MESSAGE_REPEATED(0.03),
    MESSAGE_LATE(0.02),
    NEWS_LOST(0.02),
    MISROUTED(0.3),
    REPLY_LOST(0.04),
    WORKER_DEATH(0.06),
    ATTEMPT_TROUBLE(0.4);

    private final double chance;

    Kind(double chance) {
      this.chance = chance;
    }
  }

  final Set<Kind> struck = EnumSet.noneOf(Kind.class);

  /** The Sweeper would mend a report that was wrongly lost, so only some runs have it ask. */
  final boolean sweepsFlows;

  /** How many splits and inheritances there were before the faults ended. */
  int redrawnAmidFaults;

  private final Timeline timeline;
  private final Map<Kind, Double> chances = new EnumMap<>(Kind.class);

  Faults(Timeline timeline) {
    this.timeline = timeline;
    sweepsFlows = timeline.chance(0.3);
    for (Kind kind : Kind.values()) {
      chances.put(kind, kind.chance * timeline.oneOf(List.of(0.0, 0.3, 1.0, 2.0)));
    }
  }

  boolean strikes(Kind kind) {
    boolean strikes = !over() && timeline.chance(chances.get(kind));
    if (strikes) {
      struck.add(kind);
    }
    return strikes;
  }

  void leaveOut(Kind... kinds) {
    List.of(kinds).forEach(kind -> chances.put(kind, 0.0));
  }

  void redrawn() {
    redrawnAmidFaults += over() ? 0 : 1;
  }

  void end() {
    chances.clear();
  }

  boolean over() {
    return chances.isEmpty();
  }

  /** Delivers an actor's message: in order as a rule, but maybe late, twice or never (rule 16). */
  void send(Runnable delivery) {
    if (!strikes(Kind.MESSAGE_LOST)) {
      timeline.after(strikes(Kind.MESSAGE_LATE) ? timeline.upTo(8_000) : 1, delivery);
    }
    if (strikes(Kind.MESSAGE_REPEATED)) {
      timeline.after(timeline.upTo(8_000), delivery);
    }
  }
}
