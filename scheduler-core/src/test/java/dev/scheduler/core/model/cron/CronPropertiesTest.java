package dev.scheduler.core.model.cron;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.TemporalAdjusters;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * Compares the evaluator with a clock that is watched minute by minute. Each field is made with its
 * own meaning, so no parser is shared.
 */
class CronPropertiesTest {
  private static final List<String> ZONES = ZoneId.getAvailableZoneIds().stream().sorted().toList();
  private static final long FROM = Instant.parse("1995-01-01T00:00:00Z").getEpochSecond();
  private static final int DAY = 86_400;

  private record Field<T>(String text, Predicate<T> test) {
    boolean starred() {
      return text.startsWith("*") || text.startsWith("?");
    }
  }

  private final SplittableRandom random = new SplittableRandom(7);

  @Test
  void everyTimeAroundAChangeOfOffsetIsTheReferences() {
    assertThat(compare(1_200, 3, /* anyDay= */ true)).isGreaterThan(10_000);
  }

  @Test
  void everyDayOfTwoMonthsIsTheReferences() {
    assertThat(compare(150, 62, /* anyDay= */ false)).isGreaterThan(1_000);
  }

  private int compare(int rounds, int days, boolean anyDay) {
    int compared = 0;
    for (int round = 0; round < rounds; round++) {
      String zone = ZONES.get(random.nextInt(ZONES.size()));
      ZoneRules rules = ZoneId.of(zone).getRules();
      Instant near = Instant.ofEpochSecond(FROM + random.nextInt(50 * 365) * (long) DAY);
      ZoneOffsetTransition change = rules.nextTransition(near);
      long from =
          (change == null ? near : change.getInstant()).getEpochSecond()
              - 60L * random.nextInt(random.nextBoolean() ? 1_440 : 60)
              + 60L * random.nextInt(40);
      Field<Integer> minute = list(() -> numbers(0, 59, 60));
      Field<Integer> hour =
          list(() -> random.nextBoolean() ? numbers(0, 23, 24) : single(random.nextInt(4)));
      Field<LocalDate> date = anyDay ? new Field<>("*", day -> true) : list(this::date);
      Field<Integer> month =
          anyDay || random.nextBoolean()
              ? new Field<>("?", any -> true)
              : list(() -> numbers(1, 12, 12));
      Field<LocalDate> weekday = anyDay ? date : list(this::weekday);
      Predicate<LocalDate> day =
          date.starred() || weekday.starred()
              ? date.test().and(weekday.test())
              : date.test().or(weekday.test());
      Predicate<LocalDateTime> matches =
          at ->
              minute.test().test(at.getMinute())
                  && hour.test().test(at.getHour())
                  && month.test().test(at.getMonthValue())
                  && day.test(at.toLocalDate());
      String text =
          String.join(" ", minute.text(), hour.text(), date.text(), month.text(), weekday.text());
      List<Long> expected =
          watch(matches, minute.starred() || hour.starred(), rules, from, from + (long) days * DAY);
      assertThat(evaluate(text, rules, from, from + (long) days * DAY))
          .as("%s in %s after %s", text, zone, Instant.ofEpochSecond(from))
          .isEqualTo(expected);
      compared += expected.size();
    }
    return compared;
  }

  private static List<Long> evaluate(String text, ZoneRules rules, long from, long to) {
    try {
      Cron cron = Cron.parse(text);
      return LongStream.iterate(
              cron.nextMs(from * 1000, rules), ms -> ms <= to * 1000, ms -> cron.nextMs(ms, rules))
          .map(ms -> ms / 1000)
          .boxed()
          .toList();
    } catch (IllegalArgumentException e) {
      assertThat(e).hasMessageContaining("never fires");
      return List.of();
    }
  }

  /** A fixed time fires when the wall clock first reaches or passes it. */
  private static List<Long> watch(
      Predicate<LocalDateTime> matches, boolean followsClock, ZoneRules rules, long from, long to) {
    List<Long> times = new ArrayList<>();
    LocalDateTime reached = wall(from - 4 * 3_600, rules);
    for (long at = from - 4 * 3_600; at <= to; at += 60) {
      LocalDateTime wall = wall(at, rules);
      boolean passed = false;
      while (reached.isBefore(wall)) {
        reached = reached.plusMinutes(1);
        passed |= !followsClock && matches.test(reached);
      }
      if (at > from && (followsClock ? matches.test(wall) : passed)) {
        times.add(at);
      }
    }
    return times;
  }

  private static LocalDateTime wall(long second, ZoneRules rules) {
    return LocalDateTime.ofEpochSecond(second, 0, rules.getOffset(Instant.ofEpochSecond(second)));
  }

  private <T> Field<T> list(Supplier<Field<T>> item) {
    Field<T> first = item.get();
    if (random.nextInt(3) > 0) {
      return first;
    }
    Field<T> rest = list(item);
    return new Field<>(first.text() + "," + rest.text(), first.test().or(rest.test()));
  }

  private static Field<Integer> single(int value) {
    return new Field<>(String.valueOf(value), given -> given == value);
  }

  private Field<Integer> numbers(int least, int most, int cycle) {
    int from = random.nextInt(least, least + cycle);
    int to = random.nextInt(least, least + cycle);
    int step = random.nextInt(1, cycle);
    return switch (random.nextInt(5)) {
      case 0 -> single(from);
      case 1 -> new Field<>("*/" + step, value -> (value - least) % step == 0);
      case 2 ->
          new Field<>(
              from + "/" + step,
              value ->
                  IntStream.of(value, value + cycle)
                      .anyMatch(same -> same >= from && same <= most && (same - from) % step == 0));
      case 3 ->
          new Field<>(
              from + "-" + to,
              value -> from <= to ? value >= from && value <= to : value >= from || value <= to);
      default ->
          new Field<>(
              from + "-" + to + "/" + step,
              value ->
                  Math.floorMod(value - from, cycle) <= Math.floorMod(to - from, cycle)
                      && Math.floorMod(value - from, cycle) % step == 0);
    };
  }

  private Field<LocalDate> date() {
    int number = random.nextInt(31);
    Field<Integer> plain = numbers(1, 31, 31);
    return switch (random.nextInt(6)) {
      case 0 -> new Field<>("*", day -> true);
      case 1 ->
          new Field<>("L-" + number, day -> day.getDayOfMonth() == day.lengthOfMonth() - number);
      case 2 -> new Field<>((number + 1) + "W", day -> isNearestWorkday(day, number + 1));
      case 3 ->
          new Field<>(
              "l-" + number + "w", day -> isNearestWorkday(day, day.lengthOfMonth() - number));
      default -> new Field<>(plain.text(), day -> plain.test().test(day.getDayOfMonth()));
    };
  }

  private Field<LocalDate> weekday() {
    DayOfWeek weekday = DayOfWeek.of(random.nextInt(1, 8));
    String name =
        random.nextBoolean() ? weekday.name().substring(0, 3) : String.valueOf(weekday.getValue());
    int week = random.nextInt(1, 6);
    Field<Integer> plain = numbers(0, 7, 7);
    return switch (random.nextInt(5)) {
      case 0 -> new Field<>("?", day -> true);
      case 1 ->
          new Field<>(
              name + "L", day -> day.equals(day.with(TemporalAdjusters.lastInMonth(weekday))));
      case 2 ->
          new Field<>(
              name + "#" + week,
              day -> day.equals(day.with(TemporalAdjusters.dayOfWeekInMonth(week, weekday))));
      default ->
          new Field<>(plain.text(), day -> plain.test().test(day.getDayOfWeek().getValue() % 7));
    };
  }

  private static boolean isNearestWorkday(LocalDate day, int target) {
    return target >= 1
        && target <= day.lengthOfMonth()
        && day.getDayOfMonth()
            == IntStream.rangeClosed(1, day.lengthOfMonth())
                .boxed()
                .filter(other -> day.withDayOfMonth(other).getDayOfWeek().getValue() <= 5)
                .min(Comparator.comparing(other -> Math.abs(other - target)))
                .orElseThrow();
  }
}
