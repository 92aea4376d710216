package dev.scheduler.core.port.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.port.Futures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What every store must do. Each test has partitions of its own, so the store may be shared. */
public abstract class StoreContract {
  /** Starts at random, so that a keyspace left by an earlier run does no harm. */
  private static final AtomicInteger PARTITIONS =
      new AtomicInteger(new Random().nextInt(1_000_000, 1_000_000_000));

  private static final Bytes END = hex("ffff");

  private final int partition = PARTITIONS.addAndGet(2);
  private final Shelf shelf = new Shelf(Table.TASKS, partition, 0);

  protected abstract Store store();

  @Test
  public void getGivesOnlyTheRowsThatExist() {
    write(1, put("a", "1"), put("b", "2"), put("c", "3"));

    assertThat(store().get(shelf, List.of(key("c"), key("x"), key("a"))).join())
        .containsExactlyInAnyOrder(new Row(key("a"), key("1")), new Row(key("c"), key("3")));
    assertThat(store().get(shelf, List.of()).join()).isEmpty();
  }

  @Test
  public void aScanBackwardsGivesTheLastRowsOfItsRange() {
    write(1, put("a", "1"), put("b", "2"), put("c", "3"), put("d", "4"));

    assertThat(store().scanBackwards(shelf, key("a"), key("d"), 2).join())
        .extracting(Row::key)
        .containsExactly(key("c"), key("b"));
  }

  @Test
  public void rule22ARowMayBeKeptPast2038() {
    write(1, new Change.Put(key("a"), key("1"), 19 * 365 * 24 * 3_600));

    assertThat(contents()).containsExactly("a=1");
  }

  @Test
  public void theHighestStampWinsWhateverTheOrder() {
    write(2, put("a", "new"));
    write(1, put("a", "old"), put("b", "old"));
    write(2, put("b", "new"));

    assertThat(contents()).containsExactly("a=new", "b=new");
  }

  @Test
  public void stampsFarBeyondTheClockStillOrder() {
    write((1L << 62) + 1, put("a", "new"));
    write(1L << 62, put("a", "old"));

    assertThat(contents()).containsExactly("a=new");
  }

  @Test
  public void aDeleteWinsATieAndLosesToALaterPut() {
    write(5, put("a", "tie"), new Change.Delete(key("b")), new Change.Delete(key("c")));
    write(5, new Change.Delete(key("a")), put("b", "tie"));
    write(5, new Change.Delete(key("d")), put("d", "same batch"));
    write(6, put("c", "later"));
    write(5, new Change.Delete(key("c")));

    assertThat(contents()).containsExactly("c=later");
  }

  @Test
  public void aRangeDeleteIncludesItsStartButNotItsEnd() {
    write(1, put("a", "1"), put("b", "2"), put("c", "3"), put("d", "4"));
    write(2, new Change.DeleteRange(key("b"), key("d")));

    assertThat(contents()).containsExactly("a=1", "d=4");
  }

  @Test
  public void aRangeDeleteHidesLateWritesAndSparesLaterStamps() {
    write(6, put("a", "later"));
    write(5, new Change.DeleteRange(Bytes.EMPTY, key("z")));
    write(4, put("b", "late"));
    write(5, put("c", "tie"));
    write(6, put("d", "later"));

    assertThat(contents()).containsExactly("a=later", "d=later");
  }

  @Test
  public void aDropHidesLateWritesAndSparesLaterStamps() {
    write(1, put("a", "old"));
    write(6, put("b", "later"));
    write(5, new Change.Drop());
    write(5, put("c", "tie"));

    assertThat(contents()).containsExactly("b=later");
  }

  @Test
  public void aScanSortsKeysAsUnsignedBytesWithinItsBoundsAndLimit() {
    for (String key : List.of("80", "00", "ff", "7f00", "7f", "0000")) {
      write(1, new Change.Put(hex(key), Bytes.EMPTY));
    }

    assertThat(keys(Bytes.EMPTY, END, 10)).containsExactly("00", "0000", "7f", "7f00", "80", "ff");
    assertThat(keys(hex("7f"), hex("ff"), 10)).containsExactly("7f", "7f00", "80");
    assertThat(keys(hex("7f").successor(), END, 2)).containsExactly("7f00", "80");
    assertThat(keys(hex("7f"), hex("7f"), 10)).isEmpty();
    assertThat(keys(hex("80"), hex("00"), 10)).isEmpty();
  }

  @Test
  public void deletedRowsDoNotCountTowardsAScansLimit() {
    write(1, put("a", "1"), put("b", "2"), put("c", "3"));
    write(2, new Change.Delete(key("a")), new Change.Delete(key("b")));

    assertThat(keys(Bytes.EMPTY, END, 1)).containsExactly("63");
  }

  @Test
  public void aScanGivesAllItsRowsHoweverManyPagesTheyTake() {
    Writes writes = new Writes();
    IntStream.range(0, 6000).forEach(i -> writes.add(shelf, put("k" + i, "")));
    writes.send(store(), 1).join();

    assertThat(keys(Bytes.EMPTY, END, 5500)).hasSize(5500).isSorted();
  }

  @Test
  public void emptyAndLargeValuesComeBackUnchanged() {
    byte[] large = new byte[1 << 20];
    new Random(1).nextBytes(large);
    write(1, put("empty", ""), new Change.Put(key("large"), Bytes.wrap(large)));

    assertThat(store().scan(shelf, Bytes.EMPTY, END, 10).join())
        .extracting(Row::value)
        .containsExactly(Bytes.EMPTY, Bytes.wrap(large));
  }

  @Test
  public void shelvesDifferByTableAndPartitionAndNumber() {
    List<Shelf> shelves = new ArrayList<>();
    Arrays.stream(Table.values()).forEach(table -> shelves.add(new Shelf(table, partition, 1)));
    shelves.add(new Shelf(Table.TASKS, partition + 1, 1));
    shelves.add(new Shelf(Table.TASKS, partition, Long.MAX_VALUE));
    shelves.add(new Shelf(Table.TASKS, partition, -1));
    shelves.forEach(each -> store().write(each, List.of(put("a", each.toString())), 1).join());
    write(2, new Change.Drop());

    for (Shelf each : shelves) {
      assertThat(store().scan(each, Bytes.EMPTY, END, 10).join())
          .containsExactly(new Row(key("a"), key(each.toString())));
    }
  }

  @Test
  public void aRowGoesWhenItsTimeToLiveEndsAndTheOlderValueStaysHidden() {
    write(1, put("a", "old"));
    write(2, new Change.Put(key("a"), key("brief"), 1), new Change.Put(key("b"), key("brief"), 1));
    write(2, new Change.Put(key("c"), key("long"), 3600));
    write(3, put("b", "kept"));

    await()
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(() -> assertThat(contents()).containsExactly("b=kept", "c=long"));
  }

  @Test
  public void eachClaimRaisesItsPartitionsEpochByOne() {
    assertThat(store().epoch(partition).join()).isZero();
    assertThat(store().claim(partition, "a").join()).isEqualTo(1);
    assertThat(store().claim(partition, "a").join()).isEqualTo(2);
    assertThat(store().claim(partition, "b").join()).isEqualTo(3);
    assertThat(store().epoch(partition).join()).isEqualTo(3);
    assertThat(store().epoch(partition + 1).join()).isZero();
  }

  @Test
  public void racingClaimsNeverShareAnEpoch() {
    List<Long> won =
        Futures.each(
                List.of("a", "a", "b", "c"),
                owner -> store().claim(partition, owner).exceptionally(lost -> null))
            .join();

    assertThat(won.stream().filter(Objects::nonNull)).isNotEmpty().doesNotHaveDuplicates();
  }

  @Test
  public void theFirstSealOfAnEpochWins() {
    assertThat(store().seal(partition, 1, 0).join()).isZero();
    assertThat(store().seal(partition, 1, 9).join()).isZero();
    assertThat(store().seal(partition, 2, 9).join()).isEqualTo(9);
    assertThat(store().seal(partition + 1, 1, 4).join()).isEqualTo(4);
  }

  @Test
  public void racingSealsAgreeOnOneLength() {
    List<Long> lengths =
        Futures.each(
                LongStream.range(0, 4).boxed().toList(),
                length -> store().seal(partition, 1, length).exceptionally(failed -> null))
            .join();

    assertThat(lengths.stream().filter(Objects::nonNull))
        .containsOnly(store().seal(partition, 1, 99).join());
  }

  private void write(long stamp, Change... changes) {
    store().write(shelf, List.of(changes), stamp).join();
  }

  private List<String> contents() {
    return store().scan(shelf, Bytes.EMPTY, END, 100).join().stream()
        .map(row -> row.key().text() + "=" + row.value().text())
        .toList();
  }

  private List<String> keys(Bytes from, Bytes to, int limit) {
    return store().scan(shelf, from, to, limit).join().stream()
        .map(row -> row.key().toString())
        .toList();
  }

  private static Change put(String key, String value) {
    return new Change.Put(key(key), key(value));
  }

  private static Bytes key(String text) {
    return Bytes.utf8(text);
  }

  private static Bytes hex(String digits) {
    return Bytes.wrap(HexFormat.of().parseHex(digits));
  }
}
