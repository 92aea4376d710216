package dev.scheduler.core.pool.roster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RosterTest {
  private final Roster roster = new Roster();

  @Test
  void aPoolThatHasJustMovedLosesNobodyUntilItHasRunForALease() {
    call(Set.of("a", "b"), Set.of(), true);

    call(Set.of("a"), Set.of(), false);
    assertThat(states()).containsExactly("a active", "b active");
    call(Set.of("a"), Set.of(), true);
    assertThat(states()).containsExactly("a active", "b lost");
  }

  @Test
  void aWorkerDrainsUntilItLeavesAndItsNameIsThenFree() {
    call(Set.of("a"), Set.of(), true);
    roster.drain("a", 0).forEach(roster::apply);

    call(Set.of("a"), Set.of(), true);
    assertThat(roster.draining("pool")).containsExactly("a");
    call(Set.of(), Set.of("a"), true);
    assertThat(states()).containsExactly("a left");
    call(Set.of("a"), Set.of(), true);
    assertThat(states()).containsExactly("a active");
  }

  @Test
  void onlyTheLastDeparturesAreKeptAndASnapshotHasThemAll() {
    for (int i = 0; i < 3 * Roster.DEPARTED_KEPT; i++) {
      call(Set.of("w" + i), Set.of(), true);
    }

    assertThat(states())
        .hasSize(1 + Roster.DEPARTED_KEPT)
        .startsWith("w299 active")
        .endsWith("w298 lost");
    assertThat(Roster.read(roster.snapshot()).rows()).isEqualTo(roster.rows());
  }

  private void call(Set<String> present, Set<String> left, boolean complete) {
    roster
        .reconcile(new RollCall("pool", 1, present, left, complete, 0, false), 0)
        .forEach(roster::apply);
  }

  private List<String> states() {
    return roster.rows().stream().map(row -> row.worker() + " " + row.kind().label()).toList();
  }
}
